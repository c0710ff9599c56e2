#include "conformance/find/find.h"

#include "base/sqlite_file.h"
#include "conformance/find/quotes.h"
#include "conformance/find/rank.h"

#include <string.h>

/* The first hit by words alone has a good part of a short text, or a high score in a long one. */
#define LEAST_COVERAGE 0.3
#define LEAST_SCORE_ALONE 13.0
#define LEAST_OF_BEST 0.55
/* An error that is not quoted must have nearly every word. */
#define LEAST_ERROR_COVERAGE 0.9

enum { FILE_NAME, TITLE, SYMPTOM, CAUSE, REMEDY, ABOUT, CODE, FAULT, SOURCE };

#define ENTRY_SQL                                                                                            \
    "SELECT file, title, symptom, cause, remedy, about, code, fault, source FROM entries WHERE id = ?"

static void free_hit(void *data)
{
    struct find_hit *hit = data;
    char *const texts[] = {hit->title, hit->symptom, hit->cause, hit->remedy,
                           hit->about, hit->file,    hit->code,  hit->fault};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(hit);
}

void find_answer_free(struct find_answer *answer)
{
    g_ptr_array_unref(answer->errors);
    g_ptr_array_unref(answer->scenarios);
    g_free(answer->unknown_code);
    g_free(answer);
}

static sqlite3_stmt *select_entry(sqlite3_stmt *entry, int64_t id)
{
    sqlite3_reset(entry);
    sqlite3_bind_int64(entry, 1, id);
    sqlite3_step(entry);
    return entry;
}

static char *copy_column(sqlite3_stmt *entry, int column)
{
    char *text = g_strdup(sqlite_text(entry, column));
    return text ? g_strchomp(g_strdelimit(text, "\n", ' ')) : NULL;
}

static gboolean has_file(const void *hit, const void *file)
{
    return strcmp(((const struct find_hit *)hit)->file, file) == 0;
}

/* Gives the new hit, or NULL if its file has one already. */
static struct find_hit *add_hit(struct find_answer *answer, sqlite3_stmt *entry)
{
    const char *file = sqlite_text(entry, FILE_NAME);
    if (file && g_ptr_array_find_with_equal_func(answer->scenarios, file, has_file, NULL))
        return NULL;
    struct find_hit *hit = g_new(struct find_hit, 1);
    *hit = (struct find_hit){.title = copy_column(entry, TITLE),
                             .symptom = copy_column(entry, SYMPTOM),
                             .cause = copy_column(entry, CAUSE),
                             .remedy = copy_column(entry, REMEDY),
                             .about = copy_column(entry, ABOUT),
                             .file = g_strdup(file),
                             .code = copy_column(entry, CODE),
                             .fault = copy_column(entry, FAULT)};
    g_ptr_array_add(file ? answer->scenarios : answer->errors, hit);
    return hit;
}

/* A code with many causes leads to a scenario only together with that scenario's text. The scenarios all have
 * the error, so it is the ticket's other words that rank them. */
static void answer_quotes(struct find_answer *answer, sqlite3 *index, const GArray *quotes, const char *text)
{
    g_autoptr(sqlite3_stmt) entry = find_index_prepare(index, ENTRY_SQL);
    g_autoptr(GString) settled = g_string_new(QUOTES_GRPC_STATUSES " error code");
    for (unsigned i = 0; i < quotes->len; i++) {
        const struct quote *quote = &g_array_index(quotes, struct quote, i);
        struct find_hit *hit = add_hit(answer, select_entry(entry, quote->error));
        g_string_append_printf(settled, " %s %s", hit->code ? hit->code : "",
                               hit->symptom ? hit->symptom : "");
        if (!quote->by_text)
            g_clear_pointer(&hit->symptom, g_free);
    }
    g_autoptr(GArray) ranking = rank_entries(index, text, settled->str);
    g_autoptr(sqlite3_stmt) links =
        find_index_prepare(index, "SELECT scenario FROM links WHERE error = ? AND (is_certain OR ?)");
    g_autofree bool *is_linked = g_new0(bool, ranking->len + 1);
    for (unsigned i = 0; i < quotes->len; i++) {
        const struct quote *quote = &g_array_index(quotes, struct quote, i);
        sqlite3_bind_int64(links, 1, quote->error);
        sqlite3_bind_int(links, 2, quote->by_text);
        while (sqlite3_step(links) == SQLITE_ROW)
            is_linked[sqlite3_column_int64(links, 0)] = true;
        sqlite3_reset(links);
    }
    for (unsigned i = 0; i < ranking->len; i++)
        if (is_linked[g_array_index(ranking, struct ranked, i).entry])
            add_hit(answer, select_entry(entry, g_array_index(ranking, struct ranked, i).entry));
}

static void answer_code(struct find_answer *answer, sqlite3 *index, const char *text)
{
    g_autoptr(GArray) ranking = rank_entries(index, text, "");
    g_autoptr(sqlite3_stmt) entry = find_index_prepare(index, ENTRY_SQL);
    for (unsigned i = 0; i < ranking->len; i++) {
        const char *source =
            sqlite_text(select_entry(entry, g_array_index(ranking, struct ranked, i).entry), SOURCE);
        if (source && strstr(source, answer->unknown_code))
            add_hit(answer, entry);
    }
}

static void answer_words(struct find_answer *answer, sqlite3 *index, const char *text)
{
    g_autoptr(GArray) ranking = rank_entries(index, text, "");
    g_autoptr(sqlite3_stmt) entry = find_index_prepare(index, ENTRY_SQL);
    double best = 0;
    for (unsigned i = 0; i < ranking->len; i++) {
        const struct ranked *ranked = &g_array_index(ranking, struct ranked, i);
        bool shares_enough =
            best > 0 || ranked->coverage >= LEAST_COVERAGE || ranked->score >= LEAST_SCORE_ALONE;
        bool is_chance = ranked->words < 2 && ranked->coverage < LEAST_ERROR_COVERAGE;
        if (!shares_enough || is_chance || ranked->score < LEAST_OF_BEST * best)
            continue;
        bool is_scenario = sqlite_text(select_entry(entry, ranked->entry), FILE_NAME);
        bool is_best_error = i == 0 && ranked->words >= 2 && ranked->coverage >= LEAST_ERROR_COVERAGE;
        if (is_scenario)
            best = MAX(best, ranked->score);
        if (is_scenario || is_best_error)
            add_hit(answer, entry);
    }
}

struct find_answer *find_answer(sqlite3 *index, const char *text)
{
    g_autoptr(GArray) quotes = quotes_find(index, text, QUOTES_WHOLE);
    struct find_answer *answer = g_new(struct find_answer, 1);
    *answer = (struct find_answer){.errors = g_ptr_array_new_with_free_func(free_hit),
                                   .scenarios = g_ptr_array_new_with_free_func(free_hit),
                                   .unknown_code = quotes->len == 0 ? quotes_any_code(text) : NULL};
    answer->by_words = quotes->len == 0 && !answer->unknown_code;
    if (answer->by_words)
        answer_words(answer, index, text);
    else if (answer->unknown_code)
        answer_code(answer, index, text);
    else
        answer_quotes(answer, index, quotes, text);
    return answer;
}
