/* Texts are compared as sets of words, and a word weighs more the fewer symptoms have it. Words with digits
 * in them are IDs and times, which differ from one occurrence to the next, so only status codes are kept. */
#include "conformance/symptoms.h"

#include "sim/errors.h"

#include <math.h>
#include <string.h>

enum { STATUS_LENGTH = 3 };

static const char *const filler[] = {"an", "and", "are", "be",   "for", "has", "in",  "is",   "it",
                                     "of", "on",  "or",  "that", "the", "to",  "was", "with", NULL};

#define ASIDE_WEIGHT 0.4  /* of a word that is only in the scenario's name or cause */
#define QUOTED_BONUS 1.0  /* when one text holds the other whole */
#define LEAST_SCORE 0.25  /* below this nothing fits */
#define LEAST_OF_BEST 0.5 /* nor does what falls this far behind */

struct candidate {
    const struct scenario *scenario;
    GPtrArray *wordings; /* of char *: the symptom, and the code and text of each error that it is part of */
    GHashTable *words, *aside;
    double score;
};

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* "replayId", "replay ID" and "replayid" all give "replay" and "id". */
static void add_words(GHashTable *set, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autoptr(GString) spaced = g_string_new(g_strcanon(lower, G_CSET_a_2_z G_CSET_DIGITS, ' '));
    g_string_replace(spaced, "replayid", "replay id", 0);
    g_auto(GStrv) words = g_strsplit(spaced->str, " ", -1);
    for (char **word = words; *word; word++) {
        size_t length = strlen(*word);
        bool is_status = length == STATUS_LENGTH && strspn(*word, G_CSET_DIGITS) == length;
        if (length > 1 && !g_strv_contains(filler, *word) && (is_status || !strpbrk(*word, G_CSET_DIGITS)))
            g_hash_table_add(set, g_strdup(*word));
    }
}

/* A ticket may quote an error's code where the scenario quotes its text, or the other way round. */
static GPtrArray *find_wordings(const char *symptom)
{
    GPtrArray *wordings = g_ptr_array_new();
    if (!symptom)
        return wordings;
    g_ptr_array_add(wordings, (void *)symptom);
    for (enum sf_code code = SF_OK + 1; code < SF_CODE_COUNT; code++) {
        const struct sf_row *row = sf_row(code);
        if (!row->code || !row->text || !(strstr(row->code, symptom) || strstr(row->text, symptom)))
            continue;
        g_ptr_array_add(wordings, (void *)row->code);
        g_ptr_array_add(wordings, (void *)row->text);
    }
    return wordings;
}

static struct candidate *new_candidate(const struct scenario *scenario, GHashTable *counts)
{
    struct candidate *candidate = g_new(struct candidate, 1);
    *candidate = (struct candidate){scenario, find_wordings(node_text(scenario->root, "symptom", NULL)),
                                    new_set(), new_set()};
    for (unsigned i = 0; i < candidate->wordings->len; i++)
        add_words(candidate->words, candidate->wordings->pdata[i]);
    add_words(candidate->aside, scenario->name);
    add_words(candidate->aside, node_text(scenario->root, "cause", ""));

    GHashTableIter words;
    void *word;
    g_hash_table_iter_init(&words, candidate->words);
    while (g_hash_table_iter_next(&words, &word, NULL))
        g_hash_table_insert(counts, word,
                            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, word)) + 1));
    return candidate;
}

static void free_candidate(void *data)
{
    struct candidate *candidate = data;
    g_ptr_array_unref(candidate->wordings);
    g_hash_table_unref(candidate->words);
    g_hash_table_unref(candidate->aside);
    g_free(candidate);
}

struct search {
    const char *text;
    GHashTable *words;
    GHashTable *counts; /* how many candidates have each word */
    unsigned candidates;
};

/* How much of `words` is also in `in`, or counts a little for being in `aside`: from 0 to 1. */
static double share(const struct search *search, GHashTable *words, GHashTable *in, GHashTable *aside)
{
    double shared = 0, total = 0;
    GHashTableIter iterator;
    void *word;
    g_hash_table_iter_init(&iterator, words);
    while (g_hash_table_iter_next(&iterator, &word, NULL)) {
        double weight =
            log(1 + search->candidates / (1.0 + GPOINTER_TO_UINT(g_hash_table_lookup(search->counts, word))));
        total += weight;
        if (g_hash_table_contains(in, word))
            shared += weight;
        else if (aside && g_hash_table_contains(aside, word))
            shared += ASIDE_WEIGHT * weight;
    }
    return total > 0 ? shared / total : 0;
}

/* The ticket's text may be a scrap of the error, or a whole line of a log around it. */
static double score(const struct search *search, const struct candidate *candidate)
{
    double asked = share(search, search->words, candidate->words, candidate->aside), best = 0;
    for (unsigned i = 0; i < candidate->wordings->len; i++) {
        const char *wording = candidate->wordings->pdata[i];
        g_autoptr(GHashTable) words = new_set();
        add_words(words, wording);
        bool quoted = asked > 0 && (strcasestr(search->text, wording) || strcasestr(wording, search->text));
        best = MAX(best, share(search, words, search->words, NULL) + (quoted ? QUOTED_BONUS : 0));
    }
    return asked + best * best / 2;
}

static int compare_scores(const void *a, const void *b)
{
    const struct candidate *left = *(struct candidate *const *)a, *right = *(struct candidate *const *)b;
    return (left->score < right->score) - (left->score > right->score);
}

GPtrArray *symptoms_rank(const GPtrArray *scenarios, const char *text)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(free_candidate);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) words = new_set();
    add_words(words, text);
    for (unsigned i = 0; i < scenarios->len; i++) {
        const struct scenario *scenario = scenarios->pdata[i];
        if (node_text(scenario->root, "symptom", NULL) || node_text(scenario->root, "cause", NULL))
            g_ptr_array_add(candidates, new_candidate(scenario, counts));
    }
    struct search search = {text, words, counts, candidates->len};
    for (unsigned i = 0; i < candidates->len; i++)
        ((struct candidate *)candidates->pdata[i])->score = score(&search, candidates->pdata[i]);
    g_ptr_array_sort(candidates, compare_scores);

    GPtrArray *ranked = g_ptr_array_new();
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = candidates->pdata[i], *best = candidates->pdata[0];
        if (candidate->score >= MAX(LEAST_SCORE, LEAST_OF_BEST * best->score) &&
            g_hash_table_add(files, candidate->scenario->file))
            g_ptr_array_add(ranked, (void *)candidate->scenario);
    }
    return ranked;
}
