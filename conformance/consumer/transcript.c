#include "conformance/consumer/transcript.h"

#include "wire/entry.h"

#define ACCESS_TOKEN_PATTERN "00D[A-Za-z0-9]{12}![A-Za-z0-9._]+"

void transcript_init(struct transcript *transcript, struct journal *journal, const json_t *variables)
{
    g_autoptr(GString) pattern = g_string_new(ACCESS_TOKEN_PATTERN);
    static const char *const secrets[] = {"password", "clientSecret", NULL};
    for (const char *const *name = secrets; *name; name++) {
        const char *secret = json_string_value(json_object_get(variables, *name));
        g_autofree char *escaped = g_regex_escape_string(secret ? secret : "", -1);
        if (*escaped)
            g_string_append_printf(pattern, "|%s", escaped);
    }
    *transcript = (struct transcript){journal, g_regex_new(pattern->str, 0, 0, NULL), g_string_new(NULL)};
}

void transcript_clear(struct transcript *transcript)
{
    g_regex_unref(transcript->secrets);
    g_string_free(transcript->text, true);
}

static void keep(GString *text, const char *line)
{
    g_string_append_printf(text, "%s\n", line);
    if (text->len > 2 * (size_t)TRANSCRIPT_KEPT_BYTES)
        g_string_erase(text, 0, strchr(text->str + text->len - TRANSCRIPT_KEPT_BYTES, '\n') + 1 - text->str);
}

void transcript_add(const char *line, bool is_error, void *data)
{
    struct transcript *transcript = data;
    g_autofree char *valid = g_strdelimit(g_strchomp(g_utf8_make_valid(line, -1)), "\r", ' ');
    g_autofree char *text = g_regex_replace_literal(transcript->secrets, valid, -1, 0, "[secret]", 0, NULL);
    if (strlen(text) > TRANSCRIPT_LINE_BYTES)
        *g_utf8_find_prev_char(text, text + TRANSCRIPT_LINE_BYTES) = '\0';
    keep(transcript->text, text);
    if (transcript->lines == TRANSCRIPT_JOURNAL_LINES)
        return;
    transcript->lines++;
    jw_put_string(journal_begin(transcript->journal, ENTRY_OUTPUT), "text", text);
    journal_end(transcript->journal);
}
