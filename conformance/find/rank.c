#include "conformance/find/rank.h"

#include "base/sqlite_file.h"

#include <math.h>
#include <string.h>

enum { MOST_WORDS = 200, STATUS_LENGTH = 3, LONGEST_NUMBER = 4 };

/* The weights are those of the columns complaints, title, symptom and rest. */
#define SCORE_SQL "SELECT rowid, -bm25(words, 3, 1.5, 2, 0.5) FROM words WHERE words MATCH ?"
#define LEAST_RARITY 1e-6  /* as in FTS5 */
#define UNKNOWN_WEIGHT 0.7 /* of a word that no entry has, in the coverage */
#define ALIKE_WEIGHT 0.9   /* of a word that only means much the same */
#define COMMON_WEIGHT 0.2  /* of each doubling of the complaints */
#define PAIR_WEIGHT 0.3    /* of two words that stand together, on top of each one's own */

struct ranking {
    sqlite3_stmt *score, *alike;
    GArray *entries; /* of struct ranked, by row ID */
    double all_weight;
};

/* Long numbers, and words with digits in them, are IDs and times that differ from one occurrence to the next.
 */
static bool is_searchable(const char *word)
{
    size_t length = strlen(word);
    if (!strpbrk(word, G_CSET_DIGITS))
        return length > 1;
    return strspn(word, G_CSET_DIGITS) == length && length >= STATUS_LENGTH && length <= LONGEST_NUMBER;
}

/* BM25's measure of how rare a word is that `count` entries have. */
static double rarity(const struct ranking *ranking, unsigned count)
{
    return MAX(log((ranking->entries->len - 1 - count + 0.5) / (count + 0.5)), LEAST_RARITY);
}

/* Raises each entry's `strengths` to its BM25 for a phrase, leaving out the phrase's rarity. Gives the number
 * of entries that have it. */
static unsigned match(struct ranking *ranking, const char *phrase, double *strengths)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct ranked));
    sqlite3_bind_text(ranking->score, 1, g_strdup_printf("\"%s\"", phrase), -1, g_free);
    while (sqlite3_step(ranking->score) == SQLITE_ROW) {
        struct ranked row = {.entry = sqlite3_column_int64(ranking->score, 0),
                             .score = sqlite3_column_double(ranking->score, 1)};
        g_array_append_val(rows, row);
    }
    sqlite3_reset(ranking->score);
    for (unsigned i = 0; i < rows->len; i++) {
        const struct ranked *row = &g_array_index(rows, struct ranked, i);
        strengths[row->entry] = MAX(strengths[row->entry], row->score / rarity(ranking, rows->len));
    }
    return rows->len;
}

/* The words that mean much the same, or NULL for a word to ignore. */
static char **find_alike(const struct ranking *ranking, const char *word)
{
    g_autoptr(GString) alike = g_string_new(NULL);
    bool is_ignored = false;
    sqlite3_bind_text(ranking->alike, 1, g_strdup_printf("\"%s\"", word), -1, g_free);
    while (sqlite3_step(ranking->alike) == SQLITE_ROW) {
        is_ignored |= sqlite3_column_int64(ranking->alike, 0) == FIND_IGNORED_ROW;
        g_string_append_printf(alike, "%s ", sqlite_text(ranking->alike, 1));
    }
    sqlite3_reset(ranking->alike);
    return is_ignored ? NULL : g_strsplit(g_strstrip(alike->str), " ", -1);
}

/* A word that only means much the same is as rare as all such words together. */
static void add_word(struct ranking *ranking, const char *word, char **alike)
{
    unsigned size = ranking->entries->len, count = 0;
    g_autofree double *own = g_new0(double, size), *others = g_new0(double, size);
    double own_rarity = rarity(ranking, match(ranking, word, own));
    for (; *alike; alike++)
        match(ranking, *alike, others);
    for (unsigned id = 0; id < size; id++)
        count += own[id] > 0 || others[id] > 0;
    double weight = rarity(ranking, count) * (count > 0 ? 1 : UNKNOWN_WEIGHT);
    for (unsigned id = 0; id < size; id++) {
        struct ranked *entry = &g_array_index(ranking->entries, struct ranked, id);
        double score = MAX(own[id] * (own_rarity + weight) / 2, ALIKE_WEIGHT * others[id] * weight);
        entry->score += score;
        entry->coverage += score > 0 ? weight : 0;
        entry->words += score > 0;
    }
    ranking->all_weight += weight;
}

static void add_pair(struct ranking *ranking, const char *first, const char *second)
{
    g_autofree char *pair = g_strconcat(first, " ", second, NULL);
    g_autofree double *strengths = g_new0(double, ranking->entries->len);
    double weight = PAIR_WEIGHT * rarity(ranking, match(ranking, pair, strengths));
    for (unsigned id = 0; id < ranking->entries->len; id++)
        g_array_index(ranking->entries, struct ranked, id).score += weight * strengths[id];
}

static int compare_scores(const void *a, const void *b)
{
    const struct ranked *left = a, *right = b;
    return (left->score < right->score) - (left->score > right->score);
}

static unsigned count_entries(sqlite3 *index)
{
    g_autoptr(sqlite3_stmt) last = find_index_prepare(index, "SELECT max(id) FROM entries");
    sqlite3_step(last);
    return (unsigned)sqlite3_column_int(last, 0);
}

static char **split(const char *text)
{
    g_autoptr(GString) spelt = g_string_ascii_down(g_string_new(text));
    g_string_replace(spelt, "n't ", " not ", 0);
    g_string_replace(spelt, "replayid", "replay id", 0);
    g_autofree char *valid = g_utf8_make_valid(spelt->str, -1);
    return g_str_tokenize_and_fold(valid, NULL, NULL);
}

static void add_words(struct ranking *ranking, const char *text, const char *settled)
{
    g_auto(GStrv) words = split(text), settled_words = split(settled);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **word = settled_words; *word; word++)
        g_hash_table_add(seen, *word);
    const char *before = NULL;
    for (char **word = words; *word && g_hash_table_size(seen) < MOST_WORDS; word++) {
        bool is_new = is_searchable(*word) && g_hash_table_add(seen, *word);
        g_auto(GStrv) alike = is_new ? find_alike(ranking, *word) : NULL;
        if (alike)
            add_word(ranking, *word, alike);
        if (alike && before)
            add_pair(ranking, before, *word);
        before = alike ? *word : NULL;
    }
}

/* A scenario has many complaints because its trouble is common, and BM25 would hold their length against it.
 */
static void favour_common(GArray *entries, sqlite3 *index)
{
    g_autoptr(sqlite3_stmt) common =
        find_index_prepare(index, "SELECT id, complaint_count FROM entries WHERE complaint_count > 1");
    while (sqlite3_step(common) == SQLITE_ROW)
        g_array_index(entries, struct ranked, sqlite3_column_int(common, 0)).score *=
            1 + COMMON_WEIGHT * log2(sqlite3_column_double(common, 1));
}

GArray *rank_entries(sqlite3 *index, const char *text, const char *settled)
{
    unsigned size = count_entries(index) + 1;
    g_autoptr(sqlite3_stmt) score = find_index_prepare(index, SCORE_SQL);
    g_autoptr(sqlite3_stmt) alike =
        find_index_prepare(index, "SELECT rowid, words FROM alike WHERE alike MATCH ?");
    GArray *entries = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct ranked)), size);
    struct ranking ranking = {.score = score, .alike = alike, .entries = entries};
    add_words(&ranking, text, settled);
    favour_common(entries, index);
    for (unsigned id = 0; id < size; id++) {
        struct ranked *entry = &g_array_index(entries, struct ranked, id);
        entry->entry = id;
        entry->coverage = entry->words > 0 ? entry->coverage / ranking.all_weight : 0;
    }
    g_array_sort(g_array_remove_index(entries, 0), compare_scores); /* Row IDs start at 1. */
    return entries;
}
