#include "sim/warning.h"

#include "base/journal.h"
#include "wire/entry.h"

void warn_user(struct journal *journal, const struct node *at, const char *format, ...)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (at && at->place.file)
        g_string_printf(text, "%s:%u: ", at->place.file, at->place.line);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);

    GString *entry = journal_begin(journal, ENTRY_LOG);
    jw_put_string(entry, "level", "warning");
    jw_put_string(entry, "text", text->str);
    journal_end(journal);
}
