/* The syntax of SOQL and SOSL: whole queries, searches, and the bare conditions of channel filters.
 *
 * The tree says only what was written and where; nothing in it has been checked against an org. Every error
 * is of the domain SF_ERROR, with the text that Salesforce would send. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "sim/errors.h"

enum soql_function {
    SOQL_PLAIN, /* a field by itself */
    SOQL_COUNT,
    SOQL_COUNT_DISTINCT,
    SOQL_SUM,
    SOQL_AVG,
    SOQL_MIN,
    SOQL_MAX,
    SOQL_FIELDS, /* the path is ALL, STANDARD or CUSTOM */
    SOQL_TO_LABEL,
    SOQL_CONVERT_CURRENCY,
    SOQL_DISTANCE,
    SOQL_GROUPING, /* from here on, like the aggregates, they need GROUP BY */
    SOQL_CALENDAR_YEAR,
    SOQL_CALENDAR_QUARTER,
    SOQL_CALENDAR_MONTH,
    SOQL_DAY_IN_MONTH,
    SOQL_DAY_IN_WEEK,
    SOQL_DAY_IN_YEAR,
    SOQL_DAY_ONLY,
    SOQL_HOUR_IN_DAY,
    SOQL_FISCAL_YEAR,
    SOQL_FISCAL_QUARTER,
    SOQL_FISCAL_MONTH,
    SOQL_WEEK_IN_MONTH,
    SOQL_WEEK_IN_YEAR,
};

/* A field, or a function of one. */
struct soql_term {
    enum soql_function function;
    const char *path;                         /* as written, such as Account.Name; NULL in COUNT() */
    size_t at;                                /* the byte offset of the path in the text, as every `at` */
    bool is_local;                            /* the field is inside convertTimezone() */
    bool is_formatted;                        /* the whole is inside FORMAT() */
    double latitude, longitude, earth_radius; /* of DISTANCE(); the last is in its unit */
};

enum soql_literal_type {
    SOQL_LITERAL_NULL,
    SOQL_LITERAL_STRING,
    SOQL_LITERAL_NUMBER,
    SOQL_LITERAL_BOOLEAN,
    SOQL_LITERAL_DATE,
    SOQL_LITERAL_DATETIME,
    SOQL_LITERAL_TIME,
    SOQL_LITERAL_PERIOD, /* TODAY, LAST_N_DAYS:5 and the like */
};

enum soql_unit { SOQL_DAYS, SOQL_WEEKS, SOQL_MONTHS, SOQL_QUARTERS, SOQL_YEARS };

/* The units from `first` up to but not including `end`, where 0 is the current one. */
struct soql_period {
    enum soql_unit unit;
    int first;
    int end;
};

struct soql_literal {
    struct soql_literal *next;
    enum soql_literal_type type;
    const char *text; /* a string, unescaped; after LIKE, a backslash still protects %, _ and itself */
    double number;    /* a number; 0 or 1; or milliseconds since the epoch or since midnight */
    struct soql_period period;
};

enum soql_operator {
    SOQL_AND,
    SOQL_OR,
    SOQL_NOT,
    SOQL_EQUAL,
    SOQL_NOT_EQUAL,
    SOQL_LESS,
    SOQL_LESS_EQUAL,
    SOQL_GREATER,
    SOQL_GREATER_EQUAL,
    SOQL_LIKE,
    SOQL_IN,
    SOQL_NOT_IN,
    SOQL_INCLUDES,
    SOQL_EXCLUDES,
};

struct soql_condition {
    struct soql_condition *next; /* among the operands of one AND or OR */
    enum soql_operator op;
    struct soql_condition *operands; /* of AND, OR and NOT; NULL in a comparison */
    struct soql_term term;
    struct soql_literal *literals;
    struct soql_select *subselect; /* after IN or NOT IN, instead of literals */
};

/* An element of SELECT, GROUP BY or ORDER BY. */
struct soql_item {
    struct soql_item *next;
    struct soql_term term;
    const char *alias;
    struct soql_select *subselect; /* a child sub-query, instead of the term */
    struct soql_select *branches;  /* of TYPEOF, whose term is the relationship; ELSE has no object */
    bool descending;
    bool nulls_last;
};

/* Which fields a search looks in. */
enum sosl_group { SOSL_ALL, SOSL_NAME, SOSL_EMAIL, SOSL_PHONE, SOSL_SIDEBAR };

struct sosl_search {
    const char *expression; /* what stands between the braces */
    enum sosl_group group;
    struct soql_select *returning; /* NULL for the IDs of every object */
    int64_t limit;                 /* -1 if not given */
};

struct soql_select {
    struct soql_select *next;         /* in RETURNING or TYPEOF */
    const struct sosl_search *search; /* that it is part of, or NULL */
    struct soql_item *items;
    const char *object; /* in a child sub-query, the relationship */
    size_t object_at;
    const char *alias;
    struct soql_item *parents; /* the paths that follow the object in FROM, with their aliases; last first */
    struct soql_condition *where;
    struct soql_item *group_by;
    enum { SOQL_NO_SUBTOTALS, SOQL_ROLLUP, SOQL_CUBE } subtotals;
    bool is_mine;    /* USING SCOPE mine */
    bool is_viewing; /* FOR VIEW */
    struct soql_condition *having;
    struct soql_item *order_by;
    int64_t limit; /* -1 if not given, as `offset` */
    int64_t offset;
};

/* Owns every node and string below it. */
struct soql_tree {
    char *text;
    struct soql_select *select;       /* from soql_parse */
    struct soql_condition *condition; /* from soql_parse_condition */
    struct sosl_search *search;       /* from sosl_parse */
    GPtrArray *blocks;
    char *block; /* the one being handed out, and how much of it is left */
    size_t room;
};

/* Both return NULL with MALFORMED_QUERY, or QUERY_TOO_COMPLICATED past a limit. */
struct soql_tree *soql_parse(const char *text, GError **error);
struct soql_tree *soql_parse_condition(const char *text, GError **error);

/* NULL with MALFORMED_SEARCH or INVALID_SEARCH. */
struct soql_tree *sosl_parse(const char *text, GError **error);
void soql_tree_free(struct soql_tree *tree);

typedef struct soql_tree soql_tree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(soql_tree, soql_tree_free)

/* Zeroed memory that is freed with the tree. */
void *soql_tree_allocate(struct soql_tree *tree, size_t size);

/* Takes `block`, to be freed with the tree by g_free, and returns it. */
void *soql_tree_keep(struct soql_tree *tree, void *block);

/* A new part of the tree's search, which returns the IDs of `object`. */
struct soql_select *sosl_select_ids(struct soql_tree *tree, const char *object);

/* The name as SOQL spells it, in lower case. */
const char *soql_function_name(enum soql_function function);

bool soql_is_aggregate(enum soql_function function);
bool soql_select_aggregates(const struct soql_select *select); /* by a function or by GROUP BY */

/* Whether its value belongs to a group of records, and not to one record. */
bool soql_needs_groups(enum soql_function function);

/* Calls `visit` on `condition` (which may be NULL) and on all below it, until one call returns true. */
bool soql_condition_any(const struct soql_condition *condition,
                        bool (*visit)(const struct soql_condition *condition, void *data), void *data);

/* Sets `error` to a message with an excerpt of `text`, a caret, and the row and column of `at`. Returns
 * false. */
bool soql_fail_at(GError **error, enum sf_code code, const char *text, size_t at, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

/* The same, with Salesforce's texts for a name that does not exist. */
bool soql_fail_no_object(GError **error, const char *text, size_t at, const char *object);
bool soql_fail_no_column(GError **error, const char *text, size_t at, const char *column, const char *entity);
bool soql_fail_no_relationship(GError **error, const char *text, size_t at, const char *relationship,
                               const char *place);
