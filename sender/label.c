#include "sender/label.h"

#include <glib.h>
#include <string.h>

/* The next character that counts, in lower case; NUL at `end`. */
static char next_letter(const char **at, const char *end)
{
    for (bool in_remark = false; *at < end;) {
        char c = *(*at)++;
        if (c == '(' || c == ')')
            in_remark = c == '(';
        else if (!in_remark && (g_ascii_isalnum(c) || (c & 0x80)))
            return g_ascii_tolower(c);
    }
    return '\0';
}

char *label_fold(const char *label)
{
    const char *end = label + strlen(label);
    char *folded = g_strdup(label);
    for (char *out = folded; (*out = next_letter(&label, end));)
        out++;
    return folded;
}

static bool is_same(const char *label, const char *choice, const char *choice_end)
{
    const char *label_end = label + strlen(label);
    for (char c; (c = next_letter(&label, label_end)) == next_letter(&choice, choice_end);)
        if (!c)
            return true;
    return false;
}

bool label_is(const char *label, const char *choices)
{
    while (choices && *choices) {
        const char *end = strchrnul(choices, '|');
        if (is_same(label, choices, end))
            return true;
        choices = *end ? end + 1 : end;
    }
    return false;
}

char *label_pattern(const char *choices)
{
    g_auto(GStrv) each = g_strsplit(choices, "|", 0);
    GString *pattern = g_string_new("^(");
    for (char **choice = each; *choice; choice++) {
        g_autofree char *folded = label_fold(*choice);
        g_string_append(pattern, choice == each ? "" : "|");
        for (const char *letter = folded; *letter; letter++)
            g_string_append_printf(pattern, "[\\W_]*[%c%c]", *letter, g_ascii_toupper(*letter));
    }
    return g_string_free(g_string_append(pattern, ")\\W*(\\(.*\\)\\W*)?$"), FALSE);
}
