/* Finding a SKYVVA Interface by its name and that of its Integration. */
#pragma once

#include "sender/login.h"

/* The prefix of the package's objects and fields. */
#define SKYVVA "skyvvasolutions__"

/* The REST path of a query for the Interface's `fields`, a SOQL select list. The caller frees it. */
char *interface_query_path(const struct login *login, const char *fields, const char *integration,
                           const char *interface);
