#include "sim/soql/statements.h"

#include "sim/soql/comparison.h"

#include <math.h>
#include <string.h>

enum { MAX_KEPT_SQL_BYTES = 128 * 1024 };

struct soql_statements {
    sqlite3 *db;
    GHashTable *by_sql;
    size_t sql_bytes;
};

/* The SQL functions that test a text against another. */
static const struct text_test {
    const char *name;
    bool (*holds)(const char *text, const char *operand);
} text_tests[] = {{"soql_like", soql_like}, {"soql_includes", soql_includes}};

struct sum {
    double total;
    double lost; /* to rounding so far: Neumaier's summation */
    int64_t count;
    bool has_reals;
};

static void test_text(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct text_test *test = sqlite3_user_data(context);
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    const char *operand = (const char *)sqlite3_value_text(arguments[1]);
    sqlite3_result_int(context, text && operand && test->holds(text, operand));
}

static void add_to_sum(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct sum *sum = sqlite3_aggregate_context(context, sizeof *sum);
    int type = sqlite3_value_type(arguments[0]);
    if (!sum || type == SQLITE_NULL)
        return;
    double value = sqlite3_value_double(arguments[0]);
    double total = sum->total + value;
    sum->lost +=
        fabs(sum->total) >= fabs(value) ? (sum->total - total) + value : (value - total) + sum->total;
    sum->total = total;
    sum->count++;
    sum->has_reals |= type == SQLITE_FLOAT;
}

/* Salesforce adds in decimal, so 0.1 and 0.2 make 0.3. A double holds 15 such digits. */
static void finish_sum(sqlite3_context *context, bool average)
{
    const struct sum *sum = sqlite3_aggregate_context(context, 0);
    if (!sum || sum->count == 0)
        return;
    double total = sum->total + sum->lost;
    if (!average && !sum->has_reals) {
        sqlite3_result_int64(context, (int64_t)total);
        return;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", average ? total / (double)sum->count : total);
    sqlite3_result_double(context, g_ascii_strtod(digits, NULL));
}

static void finish_total(sqlite3_context *context)
{
    finish_sum(context, false);
}

static void finish_average(sqlite3_context *context)
{
    finish_sum(context, true);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

struct soql_statements *soql_statements_new(struct database *database)
{
    sqlite3 *db = database->sql;
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    for (size_t i = 0; i < G_N_ELEMENTS(text_tests); i++)
        sqlite3_create_function(db, text_tests[i].name, 2, flags, (void *)&text_tests[i], test_text, NULL,
                                NULL);
    sqlite3_create_function(db, "soql_sum", 1, flags, NULL, NULL, add_to_sum, finish_total);
    sqlite3_create_function(db, "soql_avg", 1, flags, NULL, NULL, add_to_sum, finish_average);
    struct soql_statements *statements = g_new0(struct soql_statements, 1);
    statements->db = db;
    statements->by_sql = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    return statements;
}

void soql_statements_free(struct soql_statements *statements)
{
    g_hash_table_unref(statements->by_sql);
    g_free(statements);
}

sqlite3_stmt *soql_statement(struct soql_statements *statements, const char *sql, GError **error)
{
    sqlite3_stmt *statement = g_hash_table_lookup(statements->by_sql, sql);
    if (statement)
        return statement;
    if (sqlite3_prepare_v3(statements->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL) !=
        SQLITE_OK) {
        sf_refuse(error, SF_QUERY_TOO_COMPLICATED);
        return NULL;
    }
    g_hash_table_insert(statements->by_sql, g_strdup(sql), statement);
    statements->sql_bytes += strlen(sql);
    return statement;
}

void soql_statements_trim(struct soql_statements *statements)
{
    if (statements->sql_bytes <= MAX_KEPT_SQL_BYTES)
        return;
    g_hash_table_remove_all(statements->by_sql);
    statements->sql_bytes = 0;
}
