/* Ranks scenarios by how much their `symptom` is like an error text from a ticket. */
#pragma once

#include "conformance/scenario.h"

/* The scenarios that fit, best first and one for each file. The array borrows them. */
GPtrArray *symptoms_rank(const GPtrArray *scenarios, const char *text);
