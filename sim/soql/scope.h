/* Inside the compiler: the tables that one SELECT reads, and the meaning of the names in it. */
#pragma once

#include "sim/soql/plan.h"

/* Shared by a query and its sub-queries. */
struct soql_compiler {
    const struct meta *meta;
    const struct auth *auth;
    int64_t now_ms;
    struct soql_tree *tree;
    const struct soql_caller *caller;
    int table_count;
    struct soql_need *needs;
    bool dated;
    GError **error;
};

/* The object after FROM, or a parent that a path has joined to it. */
struct soql_table {
    struct soql_table *next;
    const struct object *object;
    int number;                 /* its name in SQL is t and this */
    struct soql_table *child;   /* the table that it was reached from, and */
    const struct field *lookup; /* by which field */
    struct soql_record *record; /* where its fields go, once one is selected */
    const char *reader_id;      /* the user for whom formulas are computed, or "" */
    bool has_typeof;
};

struct soql_scope {
    struct soql_compiler *compiler;
    const struct soql_select *select;
    struct soql_table table; /* the first of a list */
    GArray *parameters;      /* of struct value, in the order of their places in the SQL */
    unsigned rolled_up;      /* in a subtotal, a bit for each term of GROUP BY that it leaves out */
};

/* A term with its names looked up. */
struct soql_operand {
    enum soql_function function;
    struct soql_table *table;
    const struct field *field;
    enum field_type type; /* of the function's result */
    enum soql_kind kind;
    const struct soql_term *term; /* NULL if it was not written, as in FIELDS() */
    const char *time_zone;        /* the caller's */
    bool is_rolled_up;            /* it is a term of GROUP BY that this subtotal leaves out */
};

/* Sets the compiler's error, pointing at the offset `at`, and is false. */
#define soql_refuse(scope, code, at, ...)                                                                    \
    soql_fail_at((scope)->compiler->error, code, (scope)->compiler->tree->text, at, __VA_ARGS__)

/* `field` is NULL for the table itself. */
void soql_need(struct soql_compiler *compiler, const struct object *object, const struct field *field);

#define soql_new(scope, type) ((type *)soql_tree_allocate((scope)->compiler->tree, sizeof(type)))

/* The object that a query or a semi-join reads, or NULL with an error. */
const struct object *soql_find_object(struct soql_compiler *compiler, const struct soql_select *select);

bool soql_may_read(const struct soql_compiler *compiler, const struct object *object,
                   const struct field *field);

/* Borrows `parameters`. */
struct soql_scope soql_scope_of(struct soql_compiler *compiler, const struct soql_select *select,
                                const struct object *object, GArray *parameters);

/* Fails if a path that follows the object in FROM leads nowhere. */
bool soql_check_parents(struct soql_scope *scope);

struct soql_operand soql_operand_of(struct soql_table *table, const struct field *field);

/* Joins the parents on the term's path as it goes. */
bool soql_resolve(struct soql_scope *scope, const struct soql_term *term, struct soql_operand *operand);

/* The same, for a term whose values are compared. `verb` is filtered, sorted or grouped. */
bool soql_resolve_comparable(struct soql_scope *scope, const struct soql_term *term, const char *verb,
                             struct soql_operand *operand);

/* Fails unless the term is an aggregate or is in GROUP BY. */
bool soql_require_grouped(struct soql_scope *scope, const struct soql_term *term,
                          const struct soql_operand *operand);

/* Indexes the operand's field, and the lookups that lead to it. */
void soql_want_index(const struct soql_scope *scope, const struct soql_operand *operand);

void soql_write_table(GString *sql, const struct soql_table *table);
void soql_write_column(GString *sql, const struct soql_table *table, const char *name);
void soql_write_operand(GString *sql, const struct soql_operand *operand);
void soql_write_sort_key(GString *sql, const struct soql_operand *operand);
void soql_write_parameter(struct soql_scope *scope, GString *sql, struct value value);

/* Appends FROM and a WHERE to which more can be added with AND. Call it once every term is resolved. */
void soql_write_from(const struct soql_scope *scope, GString *sql);
