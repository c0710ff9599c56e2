#include "conformance/find/quotes.h"

#include "base/sqlite_file.h"

#include <string.h>

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_DIGITS

/* Fewer words, such as "unexpected token", could be anybody's error. A log may cut the rest off. */
enum { FEWEST_TELLING_WORDS = 4, MOST_COMPARED_WORDS = 10 };

/* The text in lower case, with one space round each run of `characters` and nothing else. */
static char *fold(const char *text, const char *characters)
{
    g_autoptr(GString) lower = g_string_ascii_down(g_string_new(text));
    g_string_replace(lower, "%20", " ", 0); /* OAuth puts its errors into URLs. */
    GString *folded = g_string_new(" ");
    for (const char *at = lower->str; *(at += strcspn(at, characters));) {
        size_t length = strspn(at, characters);
        size_t stops = 0;
        while (stops < length && at[length - 1 - stops] == '.')
            stops++;
        g_string_append_c(g_string_append_len(folded, at, (gssize)(length - stops)), ' ');
        at += length;
    }
    return g_string_free(folded, FALSE);
}

/* Appends a line with the words of the text's first sentence, after "!" if they tell the error by themselves.
 */
static void add_wording(GString *wordings, const char *text, bool is_telling)
{
    const char *stop = strstr(text, ". ");
    g_autofree char *sentence = g_strndup(text, stop && !is_telling ? (size_t)(stop - text) : strlen(text));
    g_autofree char *folded = fold(sentence, WORD_CHARACTERS);
    g_auto(GStrv) words = g_strsplit(g_strstrip(folded), " ", -1);
    unsigned count = MIN(g_strv_length(words), MOST_COMPARED_WORDS);
    g_string_append_c(wordings, is_telling || count >= FEWEST_TELLING_WORDS ? '!' : '?');
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(wordings, " %s", words[i]);
    g_string_append(wordings, " \n");
}

char *quotes_prepare(const char *usual, const char *others)
{
    GString *wordings = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(others, "\n", -1);
    const char *after_status = usual ? strstr(usual, "::") : NULL;
    if (usual)
        add_wording(wordings, usual, false);
    if (after_status) {
        wordings->str[0] = '!';
        add_wording(wordings, after_status, false);
    }
    for (char **line = lines; *line && **line; line++)
        add_wording(wordings, *line, true);
    return g_string_free(wordings, FALSE);
}

static size_t count_spaces(const char *from, const char *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += *from == ' ';
    return count;
}

/* Whether the words of `wording`, up to `end`, follow in `text` with at most `spare` others among them. Both
 * begin at a space. */
static bool follows(const char *text, const char *wording, const char *end, size_t spare)
{
    while (wording < end - 1) {
        size_t length = strcspn(wording + 1, " ") + 1;
        if (strncmp(text, wording, length + 1) == 0)
            wording += length;
        else if (spare-- == 0)
            return false;
        if (!(text = strchr(text + 1, ' ')))
            return false;
    }
    return true;
}

/* The org puts names and IDs into its longer texts, so a few other words may stand among theirs. */
static bool has_wording(const char *text, const char *wording, const char *end)
{
    size_t count = count_spaces(wording, end) - 1, first_length = strcspn(wording + 1, " ") + 2;
    g_autofree char *first = g_strndup(wording, first_length);
    for (const char *at = text; (at = strstr(at, first)); at++)
        if (follows(at, wording, end,
                    count > FEWEST_TELLING_WORDS ? count / 2 + 1 : count == FEWEST_TELLING_WORDS))
            return true;
    return false;
}

/* A dotted code is often quoted by its last parts alone. */
static bool has_code(const char *tokens, const char *code)
{
    g_autofree char *lower = g_ascii_strdown(code, -1);
    for (const char *part = lower; part; part = strchr(part, '.') ? strchr(part, '.') + 1 : NULL) {
        g_autofree char *spaced = g_strconcat(" ", part, " ", NULL);
        if (strpbrk(part, "._") && strstr(tokens, spaced))
            return true;
    }
    return false;
}

struct quote_scan {
    char *words, *tokens; /* the text, folded without and with the signs that codes have */
    enum quotes_reach reach;
};

enum { ID, CODE, WORDINGS, NAME };

struct candidate {
    struct quote quote;
    char *code;
    bool is_plain; /* of the errors that share its code, it is the one that is named so */
    size_t length; /* of the longest wording that was quoted */
};

static struct candidate read_candidate(const struct quote_scan *reading, sqlite3_stmt *row)
{
    const char *code = sqlite_text(row, CODE), *wordings = sqlite_text(row, WORDINGS);
    struct candidate candidate = {.quote = {.error = sqlite3_column_int64(row, ID),
                                            .by_code = code && has_code(reading->tokens, code),
                                            .is_general = wordings[0] == '?'},
                                  .is_plain = code && g_str_has_suffix(code, sqlite_text(row, NAME))};
    bool takes_scraps = reading->reach == QUOTES_ALSO_SCRAPS;
    bool is_phrase = count_spaces(reading->words, strchr(reading->words, '\0')) > FEWEST_TELLING_WORDS;
    for (const char *line = wordings, *end; (end = strchr(line, '\n')); line = end + 1) {
        bool counts = line[0] == '!' || candidate.quote.by_code || takes_scraps;
        bool is_scrap = takes_scraps && is_phrase && g_strstr_len(line, end - line, reading->words);
        if (is_scrap || (counts && has_wording(reading->words, line + 1, end)))
            candidate.length = MAX(candidate.length, (size_t)(end - line));
    }
    candidate.quote.by_text = candidate.length > 0;
    if (candidate.quote.by_code || candidate.quote.by_text)
        candidate.code = g_strdup(code);
    return candidate;
}

/* Errors share codes and texts, so the one with the better evidence stands for the others. */
static bool is_outdone(const struct candidate *candidate, const struct candidate *other)
{
    const struct quote *own = &candidate->quote, *others = &other->quote;
    bool quotes_more = other->length > (own->is_general ? 1 : 2) * candidate->length;
    if (!own->by_code)
        return others->by_text && (others->by_code || quotes_more);
    if (own->by_text)
        return false;
    /* NOT_FOUND is also a status of gRPC, which stands before errors of Pub/Sub. */
    if (strcmp(candidate->code, "NOT_FOUND") == 0)
        return others->by_text || strchr(other->code, '.');
    return g_strcmp0(candidate->code, other->code) == 0 && (others->by_text || other->is_plain);
}

static void clear_candidate(void *candidate)
{
    g_free(((struct candidate *)candidate)->code);
}

GArray *quotes_find(sqlite3 *index, const char *text, enum quotes_reach reach)
{
    g_autofree char *words = fold(text, WORD_CHARACTERS), *tokens = fold(text, WORD_CHARACTERS "._");
    const struct quote_scan reading = {.words = words, .tokens = tokens, .reach = reach};
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_array_set_clear_func(candidates, clear_candidate);
    g_autoptr(sqlite3_stmt) errors =
        find_index_prepare(index, "SELECT id, code, wordings, title FROM entries WHERE file IS NULL");
    while (sqlite3_step(errors) == SQLITE_ROW) {
        struct candidate candidate = read_candidate(&reading, errors);
        if (candidate.quote.by_code || candidate.quote.by_text)
            g_array_append_val(candidates, candidate);
    }

    GArray *quotes = g_array_new(FALSE, FALSE, sizeof(struct quote));
    const struct candidate *all = (const struct candidate *)candidates->data;
    for (unsigned i = 0; i < candidates->len; i++) {
        bool stands = true;
        for (unsigned other = 0; other < candidates->len; other++)
            stands &= other == i || !is_outdone(&all[i], &all[other]);
        if (stands)
            g_array_append_val(quotes, all[i].quote);
    }
    return quotes;
}

char *quotes_any_code(const char *text)
{
    /* gRPC's statuses come with every error of Pub/Sub, and names in capitals need not be errors at all. */
    static const char pattern[] =
        "\\b(?:" QUOTES_GRPC_STATUSES ")\\b(*SKIP)(*F)"
        "|(?i:(?:error|status|exception)_?code)\\W{1,5}\\K[A-Z]+(?:_[A-Z0-9]+)+"
        "|\\b(?=[A-Z_]*(?:INVALID|ERROR|EXCEPTION|FAIL|EXCEEDED|NOT_|CANNOT|UNABLE|MISSING|DENIED|MALFORMED|"
        "INSUFFICIENT|DUPLICATE|DISABLED|REJECTED|TOO_))[A-Z]+(?:_[A-Z]+)+\\b"
        "|\\b[A-Z]+(?:_[A-Z0-9]+)+(?=:)|^[A-Z]+(?:_[A-Z0-9]+)+$"
        "|\\bsfdc(?:\\.[a-z]+){3,}"
        "|\\b\\d{3}::[A-Za-z]+ [A-Za-z]+";
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}
