/* Compiles the conditions of WHERE and HAVING. */
#pragma once

#include "sim/soql/scope.h"

/* Each appends nothing if the scope's SELECT lacks the clause. The first continues a WHERE with AND. */
bool soql_write_where(struct soql_scope *scope, GString *sql);
bool soql_write_having(struct soql_scope *scope, GString *sql);
