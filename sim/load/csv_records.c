/* Records from a CSV file, as Data Loader, the sf CLI or a spreadsheet writes it. */
#include "base/csv.h"
#include "base/text.h"
#include "sim/load/loader.h"
#include "sim/load/spelling.h"
#include "sim/warning.h"

#include <string.h>

enum { MAX_BYTES = 1 << 30, HEADER_SEARCH_ROWS = 10, FOOTER_MOST_ROWS = 12 };

struct csv_column {
    const struct field *field;   /* NULL if it is ignored or has no heading */
    const struct object *parent; /* for a heading such as Account.Ext__c, with */
    const struct field *key;
    char *heading;
};

struct csv_file {
    struct loader *loader;
    const struct object *object;
    struct spelling spelling;
    GArray *columns;
    GString *value;
};

static void column_clear(void *column)
{
    g_free(((struct csv_column *)column)->heading);
}

static bool same_words(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " _-");
        b += strspn(b, " _-");
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return !*a && !*b;
    }
}

/* A heading is a field's name or label, however its words are joined; failing that, its name without `__c`,
 * or a lookup's relationship. */
static const struct field *field_headed(const struct object *object, const char *heading)
{
    const struct field *field = object_field(object, heading);
    for (size_t i = 0; !field && i < object->field_count; i++)
        if (same_words(object->fields[i]->name, heading) || same_words(object->fields[i]->label, heading))
            field = object->fields[i];
    g_autofree char *custom = g_strconcat(heading, "__c", NULL);
    for (size_t i = 0; !field && *heading && i < object->field_count; i++)
        if (same_words(object->fields[i]->name, custom))
            field = object->fields[i];
    return field ? field : object_relationship(object, heading);
}

/* The header is the early row, under whichever delimiter, that names the most fields. */
static char find_header(const struct object *object, const char *text, unsigned *line)
{
    char best = ',';
    guint most = 0;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        g_auto(Csv) csv = {0};
        csv_init(&csv, NULL, text, *delimiter);
        for (int row = 0; row < HEADER_SEARCH_ROWS && csv_next(&csv, NULL) && csv.cells->len; row++) {
            guint named = 0;
            for (guint i = 0; i < csv.cells->len; i++)
                named += field_headed(object, csv_cell(&csv, i)->text) != NULL;
            if (named > most) {
                most = named;
                best = *delimiter;
                *line = csv_cell(&csv, 0)->place.line;
            }
        }
    }
    return best;
}

static bool find_field(const struct csv_file *file, const struct node *cell, struct csv_column *column,
                       GError **error)
{
    column->field = field_headed(file->object, cell->text);
    if (column->field)
        return true;
    const char *separator = strchr(cell->text, strchr(cell->text, '.') ? '.' : ':');
    g_autofree char *relationship = g_strndup(cell->text, separator ? (gsize)(separator - cell->text) : 0);
    column->parent = records_parent(file->loader->records, file->object, relationship, &column->field);
    if (!separator || !column->parent)
        return object_need_field(file->object, cell->text, cell, error);
    column->key = object_need_field(column->parent, separator + 1, cell, error);
    return column->key;
}

static bool read_heading(const struct csv_file *file, const struct node *cell, struct csv_column *column,
                         GError **error)
{
    const char *heading = cell->text;
    if (!*heading || loader_ignores(file->loader, heading))
        return true;
    const struct field *named = field_headed(file->object, heading);
    if (!(named && field_is_stored(named)) && loader_passes_over(file->loader, file->object, cell))
        return true;
    if (!find_field(file, cell, column, error))
        return loader_suggest_ignore(heading, error);
    for (guint i = 0; i < file->columns->len; i++) {
        const struct csv_column *earlier = &g_array_index(file->columns, struct csv_column, i);
        if (earlier->field == column->field) {
            node_fail(cell, error, "the columns %s and %s both set %s", earlier->heading, heading,
                      column->field->name);
            return loader_suggest_ignore(heading, error);
        }
    }
    return true;
}

static bool read_header(struct csv_file *file, struct csv *csv, unsigned line, GError **error)
{
    for (;;) {
        if (!csv_next(csv, error))
            return false;
        if (!csv->cells->len)
            return fail(error, FAIL_INPUT, "%s:1:1: the file is empty; it needs a row of field names",
                        csv->file);
        if (csv_cell(csv, 0)->place.line >= line)
            break;
        if (!g_str_has_prefix(csv_cell(csv, 0)->text, "sep="))
            warn_user(file->loader->env->journal, csv_cell(csv, 0),
                      "this line is above the field names, so it is not loaded");
    }
    for (guint i = 0; i < csv->cells->len; i++) {
        struct csv_column column = {0};
        if (!read_heading(file, csv_cell(csv, i), &column, error))
            return false;
        column.heading = g_strdup(csv_cell(csv, i)->text);
        g_array_append_val(file->columns, column);
    }
    return true;
}

static bool is_free_text(const struct field *field)
{
    return field_kind(field) == VALUE_TEXT && field->type != FIELD_LOOKUP && field->type != FIELD_ID &&
           field->type != FIELD_EMAIL;
}

/* `#N/A` is Data Loader's word for null. The others could be meant as they are in a field for text. */
static bool means_null(const struct field *field, const char *text)
{
    static const char *const words[] = {"n/a", "na", "null", "none", "-"};
    for (size_t i = 0; !is_free_text(field) && i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    return g_str_equal(text, "#N/A");
}

/* A lookup's column may hold the parent's name instead. Every key prefix has a digit. */
static struct csv_column with_parent_by_name(const struct csv_file *file, struct csv_column column,
                                             const char *text)
{
    if (column.parent || !column.field->reference_to || !*text || *text == '@')
        return column;
    char id[RECORD_ID_SIZE];
    bool is_id = record_id_parse(id, text) && strcspn(text, G_CSET_DIGITS) < RECORD_ID_PREFIX_LENGTH;
    const struct object *parent =
        is_id ? NULL : meta_object(file->loader->meta, column.field->reference_to[0]);
    if (parent && parent->name_field && !parent->name_field->formula) {
        column.parent = parent;
        column.key = parent->name_field;
    }
    return column;
}

static bool read_cell(const struct csv_file *file, struct record *given, struct csv_column column,
                      struct node cell, GError **error)
{
    if (means_null(column.key ? column.key : column.field, cell.text))
        cell.text = "";
    column = with_parent_by_name(file, column, cell.text);
    if (!spelling_read(&file->spelling, column.key ? column.key : column.field, &cell, file->value, error))
        return false;
    g_autoptr(Record) parent = column.parent ? record_new(column.parent) : NULL;
    cell.text = file->value->str;
    if (!parent)
        return loader_set(file->loader, given, column.field, &cell, error);
    return record_parse_node(parent, column.key, &cell, error) &&
           (file->loader->env->is_rehearsal ||
            records_link(file->loader->records, given, column.field, parent, column.key, error) ||
            records_blame(&cell, error));
}

static bool repeats_header(const struct csv_file *file, const struct csv *csv)
{
    bool same = csv->cells->len == file->columns->len && csv->cells->len > 1;
    for (guint i = 0; same && i < csv->cells->len; i++)
        same =
            g_str_equal(csv_cell(csv, i)->text, g_array_index(file->columns, struct csv_column, i).heading);
    return same;
}

/* A last row with "Total" and nothing but numbers after it. */
static bool is_sum(const struct csv_file *file, const struct csv *csv)
{
    static const char *const words[] = {"total", "totals", "grand total", "sum", "summe", "gesamt", NULL};
    if (csv->next[strspn(csv->next, ",;| \t\r\n")])
        return false;
    g_autofree char *first = g_ascii_strdown(csv_cell(csv, 0)->text, -1);
    guint numbers = 0;
    for (guint i = 1; i < MIN(csv->cells->len, file->columns->len); i++) {
        const struct field *field = g_array_index(file->columns, struct csv_column, i).field;
        if (!field || !*csv_cell(csv, i)->text)
            continue;
        if (!field->precision && !strchr(G_CSET_DIGITS, *csv_cell(csv, i)->text))
            return false;
        numbers++;
    }
    return numbers && g_strv_contains(words, first);
}

/* Whether the row begins like one of the lines that Salesforce prints below an exported report. */
static bool is_footer_line(const struct csv *csv)
{
    static const char *const starts[] = {
        "Confidential Information",  "Copyright (c)", "Copyright ©", "Generated By:", "Grand Totals (",
        "Vertrauliche Informationen"};
    const char *text = csv_cell(csv, 0)->text;
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_ascii_tolower(*text) == g_ascii_tolower(*starts[i]) &&
            g_ascii_strncasecmp(text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static bool has_one_text(const struct csv *csv)
{
    for (guint i = 1; i < csv->cells->len; i++)
        if (*csv_cell(csv, i)->text)
            return false;
    return true;
}

/* Whether `rest`, up to the end of the file, is a few lines of one cell each with such a line among them. The
 * others are the names of the report and of the company. */
static bool is_footer(const char *rest, char delimiter)
{
    g_auto(Csv) csv = {0};
    csv_init(&csv, NULL, rest, delimiter);
    bool has_footer_line = false;
    for (unsigned row = 0, next_line = 0; row <= FOOTER_MOST_ROWS && csv_next(&csv, NULL);
         row++, next_line = csv.line) {
        if (!csv.cells->len)
            return has_footer_line;
        bool begins_later = row > 0 && !has_footer_line && csv_cell(&csv, 0)->place.line > next_line;
        if (begins_later)
            return false;
        if (is_footer_line(&csv))
            has_footer_line = true;
        else if (!has_one_text(&csv))
            return false;
    }
    return false;
}

static bool read_row(const struct csv_file *file, const struct csv *csv, GError **error)
{
    if (csv->cells->len == 1 && file->columns->len > 2)
        return node_fail(csv_cell(csv, 0), error, "this line has no \"%c\", so it is not a record; remove it",
                         csv->delimiter);
    if (is_footer_line(csv) && has_one_text(csv) && file->columns->len > 1)
        return node_fail(
            csv_cell(csv, 0), error,
            "this looks like a report's footer; remove it, or put an empty line above its first line");
    if (is_sum(file, csv))
        return node_fail(csv_cell(csv, 0), error,
                         "this row looks like a sum; remove it, or move it up if it is a record");
    g_autoptr(Record) given = record_new(file->object);
    for (guint i = 0; i < csv->cells->len; i++) {
        const struct node *cell = csv_cell(csv, i);
        if (!*cell->text)
            continue;
        const struct csv_column *column =
            i < file->columns->len ? &g_array_index(file->columns, struct csv_column, i) : NULL;
        if (!column || !*column->heading)
            return node_fail(cell, error,
                             "\"%s\" has no field name above it; a cell that holds \"%c\" needs quotes",
                             cell->text, csv->delimiter);
        if (column->field && !read_cell(file, given, *column, *cell, error))
            return false;
    }
    return loader_store(file->loader, given, csv_cell(csv, 0), NULL, error);
}

static const struct object *object_of(const struct loader *loader, const struct node *name, GError **error)
{
    const struct node *given = node_get(loader->options, "object");
    if (node_is(given, NODE_SCALAR))
        return meta_need_object(loader->meta, given->text, given, error);
    g_autofree char *stem = g_path_get_basename(name->text);
    stem[strcspn(stem, ".")] = '\0';
    const struct object *object = meta_object(loader->meta, stem);
    if (!object)
        node_fail(name, error,
                  "no object is called %s; say which one the file holds, as in {file: %s, object: Account}",
                  stem, name->text);
    return object;
}

static bool read_file(struct csv_file *file, const char *path, const char *text, GError **error)
{
    static const char *const orders[] = {"day-first", "month-first", NULL};
    static const char *const marks[] = {"point", "comma", NULL};
    const struct node *options = file->loader->options;
    unsigned header_line = 0;
    g_auto(Csv) csv = {0};
    csv_init(&csv, path, text, find_header(file->object, text, &header_line));
    file->spelling = (struct spelling){.order = node_word(options, "dateOrder", orders, ORDER_UNKNOWN),
                                       .mark = node_word(options, "decimalMark", marks, MARK_UNKNOWN),
                                       .comma_separated = csv.delimiter == ','};
    if (!read_header(file, &csv, header_line, error))
        return false;
    for (;;) {
        const char *rest = csv.next;
        unsigned next_line = csv.line;
        if (!csv_next(&csv, error))
            return false;
        if (!csv.cells->len)
            return true;
        bool follows_gap = csv_cell(&csv, 0)->place.line > next_line;
        bool may_begin_footer = follows_gap || g_str_has_prefix(csv_cell(&csv, 0)->text, "Grand Totals (");
        if (may_begin_footer && is_footer(rest, csv.delimiter)) {
            warn_user(file->loader->env->journal, csv_cell(&csv, 0),
                      "from here on is a report's footer, which is not loaded");
            return true;
        }
        if (!repeats_header(file, &csv) && !read_row(file, &csv, error))
            return false;
    }
}

static char *load_text(const struct loader *loader, const char *path, GError **error)
{
    const char *encoding = node_text(loader->options, "encoding", NULL);
    g_autoptr(GError) cause = NULL;
    char *text = text_load_encoded(path, encoding, MAX_BYTES, NULL, &cause);
    bool may_be_encoded = cause && !encoding && strstr(cause->message, "UTF-8");
    if (cause)
        fail(error, fail_kind_of(cause), "%s%s", cause->message,
             may_be_encoded
                 ? " (or say `encoding: windows-1252` or `utf-16` for this file under `recordFiles`)"
                 : "");
    return text;
}

bool load_csv(struct loader *loader, const struct node *name, GError **error)
{
    g_autofree char *path = node_path(name, error);
    const struct object *object = path ? object_of(loader, name, error) : NULL;
    g_autofree char *text = object ? load_text(loader, path, error) : NULL;
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct csv_column));
    g_autoptr(GString) value = g_string_new(NULL);
    g_array_set_clear_func(columns, column_clear);
    return text && read_file(&(struct csv_file){loader, object, .columns = columns, .value = value}, path,
                             text, error);
}
