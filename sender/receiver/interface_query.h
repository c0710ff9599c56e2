/* Finding a SKYVVA Interface by its name and that of its Integration. */
#pragma once

#include "sender/login.h"

/* The prefix of the package's objects and fields. */
#define SKYVVA "skyvvasolutions__"

/* A query for the Interface's `fields`, a SOQL select list, and its REST path. The caller frees them. */
char *interface_query_soql(const char *fields, const char *integration, const char *interface);
char *interface_query_path(const struct login *login, const char *fields, const char *integration,
                           const char *interface);
