#include "conformance/import/plain_text.h"

#include "base/json_text.h"
#include "base/jw.h"

#include <string.h>

#define DOCKER_START "{\"log\":"

/* Kubernetes marks with a P the line that goes on in the next. The second prefix is Docker Compose's. */
#define PREFIX_PATTERN "^(?:\\d{4}-\\S+ std(?:out|err) ([FP]) |[\\w.-]+[-_]\\d+ +\\| )"

static char *without_colours(const char *text)
{
    GString *plain = g_string_new(NULL);
    for (const char *escape; (escape = strstr(text, "\033[")); text += *text == 'm') {
        g_string_append_len(plain, text, escape - text);
        text = escape + 2 + strspn(escape + 2, G_CSET_DIGITS ";");
    }
    return g_string_free(g_string_append(plain, text), false);
}

/* Appends what the program wrote, without a line break. Gives whether its line ends here. */
static bool append_written(GString *out, const GRegex *prefix, const char *line, size_t length)
{
    g_autoptr(json_t) docker = strncmp(line, DOCKER_START, strlen(DOCKER_START)) == 0
                                   ? json_read(line, length, JSON_MAX_VALUES, 0, NULL)
                                   : NULL;
    const char *written = json_text(docker, "stream") ? json_text(docker, "log") : NULL;
    size_t first_line = written ? strcspn(written, "\n") : 0;
    if (written && (!written[first_line] || !written[first_line + 1])) {
        g_string_append_len(out, written, (gssize)first_line);
        return written[first_line] == '\n';
    }
    g_autoptr(GMatchInfo) match = NULL;
    int skipped = 0, mark = -1;
    if (g_regex_match_full(prefix, line, (gssize)length, 0, 0, &match, NULL)) {
        g_match_info_fetch_pos(match, 0, NULL, &skipped);
        g_match_info_fetch_pos(match, 1, &mark, NULL);
    }
    g_string_append_len(out, line + skipped, (gssize)length - skipped);
    return mark < 0 || line[mark] == 'F';
}

char *plain_text_of_log(const char *text)
{
    g_autoptr(GRegex) prefix = g_regex_new(PREFIX_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autofree char *uncoloured = strchr(text, '\033') ? without_colours(text) : NULL;
    g_autoptr(GString) lines = g_string_new(NULL);
    size_t breaks_owed = 0;
    for (const char *line = uncoloured ? uncoloured : text; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        bool is_ended = append_written(lines, prefix, line, length);
        line += length;
        for (breaks_owed += *line == '\n'; is_ended && breaks_owed > 0; breaks_owed--)
            g_string_append_c(lines, '\n');
    }
    /* Docker's JSON had hidden the colours of its lines. */
    return without_colours(lines->str);
}

static char *from_url(const char *text, size_t *length)
{
    *length = strcspn(text, " \t\r\n&\"");
    g_autofree char *spaced = g_strdelimit(g_strndup(text, *length), "+", ' ');
    return g_uri_unescape_string(spaced, NULL);
}

static char *from_html(const char *text, size_t *length)
{
    static const char *const entities[][2] = {{"&quot;", "\""}, {"&#34;", "\""}, {"&#39;", "'"},
                                              {"&#x27;", "'"},  {"&lt;", "<"},   {"&gt;", ">"},
                                              {"&amp;", "&"}};
    *length = strcspn(text, "\n<\"");
    GString *plain = g_string_new_len(text, (gssize)*length);
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++)
        g_string_replace(plain, entities[i][0], entities[i][1], 0);
    return g_string_free(plain, false);
}

static char *from_hex(const char *text, size_t *length)
{
    *length = strspn(text, PLAIN_TEXT_HEX_DIGITS);
    char *bytes = g_malloc0(*length / 2 + 1);
    for (size_t i = 0; i < *length / 2; i++)
        bytes[i] = (char)(g_ascii_xdigit_value(text[2 * i]) << 4 | g_ascii_xdigit_value(text[2 * i + 1]));
    return bytes;
}

/* How a brace and a quote look in each. */
static const struct {
    const char *start;
    char *(*decode)(const char *text, size_t *length);
} encodings[] = {{"%7B%22", from_url}, {"{&quot;", from_html}, {"{&#34;", from_html}, {"7B22", from_hex}};

char *plain_text_decode(const char *text, size_t *length)
{
    *length = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        if (g_ascii_strncasecmp(text, encodings[i].start, strlen(encodings[i].start)) != 0)
            continue;
        g_autofree char *plain = encodings[i].decode(text, length);
        /* A hash or an ID may begin with the same digits. */
        bool is_json = plain && g_utf8_validate(plain, -1, NULL) && strstr(plain, "\":");
        return is_json ? g_steal_pointer(&plain) : NULL;
    }
    return NULL;
}
