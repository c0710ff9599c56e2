/* The refusals of a sign-in that trying again does not cure, and what does. */
#pragma once

#include <stdbool.h>

/* What to change, for an OAuth error given as "CODE: description"; NULL if the refusal may pass by itself. */
const char *login_advice(const char *error, bool by_password);
