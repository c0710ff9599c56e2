/* The SQL functions that compiled queries call. */
#pragma once

#include <sqlite3.h>

void soql_functions_install(sqlite3 *db);

/* No UTF-8 text holds this byte. */
#define SOQL_LABEL_BREAK "\xff"
