#include "base/csv.h"

#include "base/jw.h"

void csv_init(struct csv *csv, const char *file, const char *text, char delimiter)
{
    *csv = (struct csv){.next = text,
                        .line_start = text,
                        .delimiter = delimiter,
                        .file = g_intern_string(file),
                        .line = 1,
                        .cells = g_array_new(false, false, sizeof(struct node)),
                        .unquoted = g_string_new(NULL)};
}

void csv_clear(struct csv *csv)
{
    if (!csv->cells)
        return;
    g_array_unref(csv->cells);
    g_string_free(csv->unquoted, true);
}

/* Steps over one character, counting lines. A line break inside a cell reads as "\n". */
static char take(struct csv *csv)
{
    char c = *csv->next++;
    if (c != '\r' && c != '\n')
        return c;
    csv->next += c == '\r' && *csv->next == '\n';
    csv->line++;
    csv->line_start = csv->next;
    return '\n';
}

static bool at_cell_end(const struct csv *csv)
{
    return *csv->next == csv->delimiter || *csv->next == '\r' || *csv->next == '\n' || !*csv->next;
}

static void skip_spaces(struct csv *csv)
{
    if (!csv->is_strict)
        csv->next += strspn(csv->next, csv->delimiter == '\t' ? " " : " \t");
}

static bool read_quoted(struct csv *csv, const struct node *cell, GError **error)
{
    for (csv->next++; *csv->next != '"' || csv->next[1] == '"';) {
        if (!*csv->next)
            return node_fail(cell, error, "this quote is never closed");
        csv->next += *csv->next == '"';
        bool is_kept_return = csv->is_strict && *csv->next == '\r';
        char c = is_kept_return ? *csv->next++ : take(csv);
        g_string_append_c(csv->unquoted, c);
    }
    csv->next++;
    skip_spaces(csv);
    return at_cell_end(csv) ||
           node_fail(cell, error, "text follows the closing quote; a quote inside a cell is written twice");
}

static bool read_cell(struct csv *csv, GError **error)
{
    skip_spaces(csv);
    struct node cell = {NODE_SCALAR,
                        .place = {csv->file, csv->line, (unsigned)(csv->next - csv->line_start) + 1}};
    if (csv->cells->len == CSV_MAX_COLUMNS)
        return node_fail(&cell, error, "a row has at most %d cells", CSV_MAX_COLUMNS);
    if (*csv->next == '"' && !read_quoted(csv, &cell, error))
        return false;
    const char *start = csv->next;
    while (!at_cell_end(csv))
        csv->next++;
    size_t length = (size_t)(csv->next - start);
    if (csv->is_strict && memchr(start, '"', length))
        return node_fail(&cell, error, "a value with a quote must be in quotes");
    jw_append(csv->unquoted, start, length);
    g_string_append_c(csv->unquoted, '\0');
    g_array_append_val(csv->cells, cell);
    return true;
}

/* Spreadsheets pad with no-break spaces too. */
static char *trim(char *text)
{
    while (*text && g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    char *end = text + strlen(text);
    while (end > text && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    *end = '\0';
    return text;
}

/* Returns whether any cell has text. */
static bool point_cells(const struct csv *csv)
{
    bool any = false;
    char *text = csv->unquoted->str;
    for (guint i = 0; i < csv->cells->len; i++) {
        size_t length = strlen(text);
        csv_cell(csv, i)->text = csv->is_strict ? text : trim(text);
        any = any || *csv_cell(csv, i)->text;
        text += length + 1;
    }
    return any;
}

bool csv_next(struct csv *csv, GError **error)
{
    while (csv->is_strict && (*csv->next == '\n' || *csv->next == '\r'))
        take(csv);
    do {
        g_array_set_size(csv->cells, 0);
        g_string_truncate(csv->unquoted, 0);
        if (!*csv->next)
            return true;
        do {
            if (!read_cell(csv, error))
                return false;
        } while (*csv->next && take(csv) != '\n');
    } while (!point_cells(csv) && !csv->is_strict);
    return true;
}

const char *csv_row_end(const char *text, const char *end)
{
    for (bool is_quoted = false; text < end; text++) {
        is_quoted ^= *text == '"';
        if (*text == '\n' && !is_quoted)
            return text + 1;
    }
    return end;
}

void csv_append_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *quote; *(quote = strchrnul(text, '"')); text = quote + 1) {
        jw_append(out, text, (size_t)(quote + 1 - text));
        g_string_append_c(out, '"');
    }
    jw_append(out, text, strlen(text));
    g_string_append_c(out, '"');
}
