#include "reports/command_line.h"

#include <glib.h>
#include <string.h>

#define ELLIPSIS "…"

static bool is_harmless(const char *word, bool is_foreign)
{
    const char *value = g_str_has_prefix(word, "--") && strchr(word, '=') ? strchr(word, '=') + 1 : word;
    g_autofree char *program = is_foreign ? g_find_program_in_path(word) : NULL;
    bool is_own_argument = !is_foreign && !strpbrk(value, " \t\n=@");
    return is_own_argument || program || g_file_test(word, G_FILE_TEST_EXISTS);
}

json_t *command_line_describe(bool has_foreign_commands)
{
    g_autofree char *words = NULL;
    gsize length = 0;
    if (!g_file_get_contents("/proc/self/cmdline", &words, &length, NULL))
        return NULL;
    g_autoptr(GString) line = g_string_new("orgsim");
    bool is_foreign = false;
    for (size_t at = strlen(words) + 1; at < length; at += strlen(words + at) + 1) {
        const char *word = words + at;
        bool is_plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./=:,+")];
        g_autofree char *shown = is_plain ? g_strdup(word) : g_shell_quote(word);
        if (!has_foreign_commands || is_harmless(word, is_foreign))
            g_string_append_printf(line, " %s", shown);
        else if (!g_str_has_suffix(line->str, ELLIPSIS))
            g_string_append(line, " " ELLIPSIS);
        is_foreign |= g_str_equal(word, "--");
    }
    g_autofree char *valid = g_utf8_make_valid(line->str, -1);
    return json_string(valid);
}
