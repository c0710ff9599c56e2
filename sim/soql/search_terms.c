#include "sim/soql/search_terms.h"

#include "sim/errors.h"

#include <string.h>

enum { MAX_CHARACTERS = 4000, MAX_DEPTH = 100, MIN_PHONE_DIGITS = 7, MAX_PHONE_DIGITS = 20 };

/* Letters that stand in for the wildcards while GLib cuts a term into words. */
#define ANY_RUN "\u01C0"
#define ANY_ONE "\u01C1"

struct terms_reader {
    const char *at;
    char **words; /* of the text */
    int depth;
    bool is_broken;
};

static bool take(struct terms_reader *reader, const char *token)
{
    reader->at += strspn(reader->at, " \t\r\n");
    size_t length = strlen(token);
    bool is_there = g_ascii_strncasecmp(reader->at, token, length) == 0 &&
                    (length == 1 || strchr(" \t\r\n(\"", reader->at[length]));
    reader->at += is_there ? length : 0;
    return is_there;
}

/* Other scripts have marks of their own, which make another letter and so are kept. */
static bool is_accent(gunichar character)
{
    return character >= 0x300 && character <= 0x36F;
}

/* In lower case and without accents. */
static GStrv words_of(const char *text)
{
    if (g_str_is_ascii(text))
        return g_str_tokenize_and_fold(text, NULL, NULL);
    g_autofree char *apart = g_utf8_normalize(text, -1, G_NORMALIZE_NFD);
    g_autoptr(GString) bare = g_string_new(NULL);
    for (const char *at = apart; at && *at; at = g_utf8_next_char(at))
        if (!is_accent(g_utf8_get_char(at)))
            g_string_append_unichar(bare, g_utf8_get_char(at));
    return g_str_tokenize_and_fold(bare->str, NULL, NULL);
}

static GStrv read_patterns(struct terms_reader *reader)
{
    bool is_phrase = take(reader, "\"");
    g_autoptr(GString) term = g_string_new(NULL);
    for (; !strchr(is_phrase ? "\"" : " \t\r\n()\"", *reader->at); reader->at++) {
        if (*reader->at == '*' || *reader->at == '?')
            g_string_append(term, *reader->at == '*' ? ANY_RUN : ANY_ONE);
        else
            g_string_append_c(term, *(reader->at += *reader->at == '\\' && reader->at[1]));
    }
    reader->is_broken |= is_phrase ? !take(reader, "\"") : term->len == 0;
    GStrv patterns = words_of(term->str);
    for (char **pattern = patterns; *pattern; pattern++) {
        g_string_replace(g_string_assign(term, *pattern), ANY_RUN, "*", 0);
        g_string_replace(term, ANY_ONE, "?", 0);
        g_strlcpy(*pattern, term->str, term->len + 1);
    }
    return patterns;
}

static bool is_made_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

/* Assumption: a phone number is found however either side groups its digits. */
static bool finds_phone_number(char **patterns, char **words)
{
    if (!*patterns || !g_ascii_isdigit(**patterns))
        return false;
    g_autofree char *sought = g_strjoinv("", patterns);
    if (strlen(sought) < MIN_PHONE_DIGITS || !is_made_of(sought, G_CSET_DIGITS "*?"))
        return false;
    for (char **first = words; *first; first++) {
        char digits[MAX_PHONE_DIGITS + 1] = "";
        for (char **word = first; *word && is_made_of(*word, G_CSET_DIGITS); word++) {
            if (g_strlcat(digits, *word, sizeof digits) >= sizeof digits)
                break;
            if (g_pattern_match_simple(sought, digits))
                return true;
        }
    }
    return false;
}

/* A term of several words, such as an e-mail address, is a phrase too. One of none is found anywhere. */
static bool read_term(struct terms_reader *reader)
{
    g_auto(GStrv) patterns = read_patterns(reader);
    for (char **first = reader->words; *first; first++) {
        size_t i = 0;
        while (patterns[i] && first[i] && g_pattern_match_simple(patterns[i], first[i]))
            i++;
        if (!patterns[i])
            return true;
    }
    return finds_phone_number(patterns, reader->words);
}

static bool read_any(struct terms_reader *reader);

static bool read_operand(struct terms_reader *reader)
{
    if (!take(reader, "("))
        return read_term(reader);
    reader->is_broken |= ++reader->depth > MAX_DEPTH;
    bool holds = !reader->is_broken && read_any(reader);
    reader->depth--;
    reader->is_broken |= !take(reader, ")");
    return holds;
}

/* Terms side by side are joined by AND, which binds more tightly than OR. */
static bool read_any(struct terms_reader *reader)
{
    bool any = false, all = read_operand(reader);
    while (!reader->is_broken && !strchr(")", reader->at[strspn(reader->at, " \t\r\n")])) {
        if (take(reader, "OR")) {
            any |= all;
            all = read_operand(reader);
        } else {
            bool is_negated = take(reader, "AND") && take(reader, "NOT");
            all &= read_operand(reader) != is_negated;
        }
    }
    return any || all;
}

bool search_terms_check(const char *expression, GError **error)
{
    size_t letters = 0;
    for (const char *at = expression; *at; at = g_utf8_next_char(at))
        letters += g_unichar_isalnum(g_utf8_get_char(at)) ? 1 + g_unichar_iswide(g_utf8_get_char(at)) : 0;
    if (letters < 2)
        return sf_fail(error, SF_INVALID_SEARCH, "search term must be longer than one character: %s",
                       expression);
    if (g_utf8_strlen(expression, -1) > MAX_CHARACTERS)
        return sf_fail(error, SF_INVALID_SEARCH, "search term must not be longer than %d characters",
                       MAX_CHARACTERS);
    struct terms_reader reader = {.at = expression, .words = (char *[]){NULL}};
    read_any(&reader);
    return (!reader.is_broken && !take(&reader, ")")) ||
           sf_fail(
               error, SF_MALFORMED_SEARCH,
               "The search term has an unmatched quote or parenthesis, or an operator without an operand");
}

bool search_terms_match(const char *text, const char *expression)
{
    g_auto(GStrv) words = words_of(text);
    return read_any(&(struct terms_reader){.at = expression, .words = words});
}
