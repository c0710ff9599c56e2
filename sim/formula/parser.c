/* Reads a formula's text by precedence climbing. The checker makes each term as soon as it has been read. */
#include "sim/formula/compiler.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.:$"

struct formula_parser {
    const struct formula_scope *scope;
    struct compiler *compiler;
    const char *next;
};

/* Longer spellings come before those that they begin with. Unlike in mathematics, `*` and `/` bind more
 * tightly than `^`. */
static const struct infix {
    const char *spelling, *function;
    int precedence;
} infixes[] = {
    {"||", "OR", 1},
    {"&&", "AND", 2},
    {"==", "=", 3},
    {"!=", "<>", 3},
    {"<>", "<>", 3},
    {"=", "=", 3},
    {"<=", "<=", 4},
    {">=", ">=", 4},
    {"<", "<", 4},
    {">", ">", 4},
    {"+", "+", 5},
    {"-", "-", 5},
    {"&", "&", 5},
    {"^", "^", 6},
    {"*", "*", 7},
    {"/", "/", 7},
    {0},
};

enum { PREFIX_PRECEDENCE = 8 };

static void skip_blanks(struct formula_parser *parser)
{
    for (;;) {
        const char *end = g_str_has_prefix(parser->next, "/*") ? strstr(parser->next + 2, "*/") : NULL;
        if (end)
            parser->next = end + 2;
        else if (g_unichar_isspace(g_utf8_get_char(parser->next)))
            parser->next = g_utf8_next_char(parser->next);
        else
            return;
    }
}

static bool accept(struct formula_parser *parser, char mark)
{
    skip_blanks(parser);
    bool found = *parser->next == mark;
    parser->next += found;
    return found;
}

static void *fail_expecting(const struct formula_parser *parser, const char *what)
{
    enum { SHOWN = 20 };
    if (!*parser->next)
        return compiler_fail(parser->compiler, FORMULA_INVALID, "expected %s at the end", what);
    g_autofree char *rest = g_utf8_substring(parser->next, 0, MIN(g_utf8_strlen(parser->next, -1), SHOWN));
    return compiler_fail(parser->compiler, FORMULA_INVALID, "expected %s before \"%s\"", what, rest);
}

/* A backslash keeps the next character from ending the text. It is dropped only before another backslash or a
 * double quote, so `\n` stays two characters. */
static const struct term *read_text(struct formula_parser *parser)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (char quote = *parser->next++; *parser->next != quote; parser->next++) {
        if (!*parser->next)
            return fail_expecting(parser, "a closing quote");
        bool is_escape = *parser->next == '\\' && parser->next[1];
        parser->next += is_escape;
        if (is_escape && !strchr("\\\"", *parser->next))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *parser->next);
    }
    parser->next++;
    return compiler_constant(parser->compiler, TYPE_TEXT,
                             TEXT_DATUM(compiler_keep(parser->compiler, g_strdup(text->str))));
}

static const struct term *read_number(struct formula_parser *parser)
{
    enum { MOST_DIGITS = 100 };
    size_t length = strspn(parser->next, G_CSET_DIGITS ".");
    g_autofree char *digits = g_strndup(parser->next, length);
    char *end = NULL;
    double number = g_ascii_strtod(digits, &end);
    if (*end || length > MOST_DIGITS)
        return fail_expecting(parser, "a number");
    parser->next += length;
    return compiler_constant(parser->compiler, TYPE_NUMBER, NUMBER_DATUM(number));
}

/* NOLINTBEGIN(misc-no-recursion): read_expression() bounds the depth. */
static const struct term *read_expression(struct formula_parser *parser, int precedence);

static const struct term *read_call(struct formula_parser *parser, const char *name)
{
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    while (!accept(parser, ')')) {
        if (args->len && !accept(parser, ','))
            return fail_expecting(parser, "\",\" or \")\"");
        const struct term *arg = read_expression(parser, 0);
        if (!arg)
            return NULL;
        g_ptr_array_add(args, (void *)arg);
    }
    return compiler_call(parser->compiler, name, (const struct term *const *)args->pdata, args->len);
}

static const struct term *read_word(struct formula_parser *parser)
{
    g_autofree char *word = g_strndup(parser->next, strspn(parser->next, NAME_CHARACTERS));
    parser->next += strlen(word);
    if (accept(parser, '('))
        return read_call(parser, word);
    if (g_ascii_strcasecmp(word, "NULL") == 0)
        return compiler_constant(parser->compiler, TYPE_NULL, NULL_DATUM);
    bool is_true = g_ascii_strcasecmp(word, "TRUE") == 0;
    if (is_true || g_ascii_strcasecmp(word, "FALSE") == 0)
        return compiler_constant(parser->compiler, TYPE_BOOLEAN, NUMBER_DATUM(is_true));
    return compiler_name(parser->scope, word);
}

static const struct term *read_prefixed(struct formula_parser *parser, const char *function)
{
    const struct term *operand = read_expression(parser, PREFIX_PRECEDENCE);
    return operand ? compiler_call(parser->compiler, function, &operand, 1) : NULL;
}

static const struct term *read_operand(struct formula_parser *parser)
{
    if (accept(parser, '(')) {
        const struct term *inner = read_expression(parser, 0);
        return !inner || accept(parser, ')') ? inner : fail_expecting(parser, "\")\"");
    }
    if (accept(parser, '!'))
        return read_prefixed(parser, "NOT");
    if (accept(parser, '-'))
        return read_prefixed(parser, "-");
    if (accept(parser, '+'))
        return read_expression(parser, PREFIX_PRECEDENCE);
    char first = *parser->next;
    if (first == '"' || first == '\'')
        return read_text(parser);
    if (g_ascii_isdigit(first) || first == '.')
        return read_number(parser);
    return g_ascii_isalpha(first) || first == '$' ? read_word(parser) : fail_expecting(parser, "a value");
}

static const struct infix *next_infix(struct formula_parser *parser)
{
    skip_blanks(parser);
    const struct infix *infix = infixes;
    while (infix->spelling && strncmp(parser->next, infix->spelling, strlen(infix->spelling)) != 0)
        infix++;
    return infix;
}

/* Reads operators that bind more tightly than `precedence`. */
static const struct term *read_expression(struct formula_parser *parser, int precedence)
{
    struct compiler *compiler = parser->compiler;
    if (++compiler->nesting > FORMULA_MAX_DEPTH)
        return compiler_fail(compiler, FORMULA_INVALID, "it is nested more than %d deep", FORMULA_MAX_DEPTH);
    const struct term *left = read_operand(parser);
    for (const struct infix *infix; left && (infix = next_infix(parser))->precedence > precedence;) {
        parser->next += strlen(infix->spelling);
        const struct term *args[] = {left, read_expression(parser, infix->precedence)};
        left = args[1] ? compiler_call(compiler, infix->function, args, 2) : NULL;
    }
    compiler->nesting--;
    return left;
}
/* NOLINTEND(misc-no-recursion) */

const struct term *formula_parse(const struct formula_scope *scope, const char *text)
{
    struct formula_parser parser = {.scope = scope, .compiler = scope->compiler, .next = text};
    if (strlen(text) > FORMULA_MAX_BYTES)
        return compiler_fail(parser.compiler, FORMULA_INVALID, "it is longer than %d bytes",
                             FORMULA_MAX_BYTES);
    parser.compiler->bytes_read += strlen(text);
    if (parser.compiler->bytes_read > FORMULA_MAX_WHOLE_BYTES)
        return compiler_fail(parser.compiler, FORMULA_INVALID,
                             "it is too large, with the formulas that it names");
    const struct term *whole = read_expression(&parser, 0);
    return !whole || !*parser.next ? whole : fail_expecting(&parser, "an operator");
}
