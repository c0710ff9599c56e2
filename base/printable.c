#include "base/printable.h"

#include <stdbool.h>
#include <unistd.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD };

static char *printable_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *safe = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool is_harmless = !g_unichar_iscntrl(c) || c == '\n' || c == '\t';
        g_string_append_unichar(safe, is_harmless ? c : REPLACEMENT_CHARACTER);
    }
    return g_string_free(safe, false);
}

char *printable_line(const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n\t", ' ');
    return printable_text(line);
}

void printable_printf(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = printable_text(text);
    fputs(safe, stream);
}

void printable_dump(const char *bytes, size_t size)
{
    if (size == 0)
        return;
    g_autofree char *text = isatty(STDOUT_FILENO) ? g_utf8_make_valid(bytes, (gssize)size) : NULL;
    if (text)
        printable_printf(stdout, "%s", text);
    else
        fwrite(bytes, 1, size, stdout);
}
