#include "conformance/find/index.h"

#include "base/text.h"
#include "base/yaml.h"
#include "conformance/find/quotes.h"
#include "sim/errors.h"

#define TOKENIZER "tokenize = 'porter unicode61'"

static const char tables[] =
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, file, title, symptom, cause, remedy, about, fault, code,"
    "                      wordings, complaints, complaint_count, source);"
    "CREATE TABLE links (error, scenario, is_certain, PRIMARY KEY (error, scenario)) WITHOUT ROWID;"
    "CREATE VIRTUAL TABLE alike USING fts5(words, " TOKENIZER ");"
    "CREATE VIRTUAL TABLE words USING fts5(complaints, title, symptom, rest, content = '', " TOKENIZER ");";

static const char finishing[] =
    "INSERT INTO words (rowid, complaints, title, symptom, rest)"
    "  SELECT id, complaints, title, symptom, printf('%s %s %s', cause, remedy, about) FROM entries;"
    "INSERT INTO words (words) VALUES ('optimize');"
    "UPDATE entries SET complaint_count = length(complaints) - length(replace(complaints, char(10), ''));"
    "CREATE INDEX common ON entries (complaint_count);"
    "CREATE INDEX errors ON entries (id, code, wordings, title) WHERE file IS NULL;";

/* Where a fault can raise an error, unless fixtures/find/errors.yaml knows better. */
static const char *const usual_points[] = {
    [SF_FAMILY_REST] = "rest.query",       [SF_FAMILY_PAGE] = "rest.query",
    [SF_FAMILY_OAUTH] = "oauth.token",     [SF_FAMILY_BAYEUX] = "cometd.subscribe",
    [SF_FAMILY_GRPC] = "pubsub.subscribe",
};

sqlite3_stmt *find_index_prepare(sqlite3 *index, const char *sql)
{
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(index, sql, -1, &statement, NULL) != SQLITE_OK)
        g_error("%s: %s", sql, sqlite3_errmsg(index));
    return statement;
}

/* Runs `sql` with a text or NULL for each of its parameters, and gives the new row's ID. */
static int64_t insert(sqlite3 *index, const char *sql, ...)
{
    g_autoptr(sqlite3_stmt) statement = find_index_prepare(index, sql);
    va_list texts;
    va_start(texts, sql);
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++)
        sqlite3_bind_text(statement, i, va_arg(texts, const char *), -1, SQLITE_STATIC);
    va_end(texts);
    if (sqlite3_step(statement) != SQLITE_DONE)
        g_error("%s: %s", sql, sqlite3_errmsg(index));
    return sqlite3_last_insert_rowid(index);
}

static void add_vocabulary(sqlite3 *index, const struct node *vocabulary)
{
    static const char sql[] = "INSERT INTO alike VALUES (?)";
    insert(index, sql, node_text(vocabulary, "ignored", ""));
    node_foreach (node_get(vocabulary, "alike"), line)
        insert(index, sql, line->value->text);
}

static char *join_lines(const struct node *list)
{
    GString *lines = g_string_new(NULL);
    node_foreach (list, entry)
        g_string_append_printf(lines, "%s\n", node_text(entry->value, NULL, ""));
    return g_string_free(lines, FALSE);
}

static void add_error(sqlite3 *index, const struct sf_row *row, const struct node *notes)
{
    bool has_code =
        row->family != SF_FAMILY_BAYEUX && (row->family != SF_FAMILY_PAGE || strchr(row->code, '_'));
    bool has_text = row->family != SF_FAMILY_PAGE;
    g_autofree char *others = join_lines(node_get(notes, "also"));
    g_autofree char *wordings = quotes_prepare(has_text ? row->text : NULL, others);
    g_autofree char *fault = g_strdup_printf("fault: {at: %s, error: %s}",
                                             node_text(notes, "at", usual_points[row->family]), row->name);
    const char *text = has_text ? row->text : node_text(node_at(node_get(notes, "also"), 0), NULL, NULL);
    insert(index,
           "INSERT INTO entries (title, code, symptom, cause, fault, wordings) VALUES (?, ?, ?, ?, ?, ?)",
           row->name, has_code ? row->code : NULL, text, node_text(notes, "means", NULL), fault, wordings);
}

/* A symptom may also be a piece of an error's text that is too short to count as quoting it. */
static void link_errors(sqlite3 *index, int64_t scenario, const char *symptom)
{
    g_autoptr(GArray) quoted = quotes_find(index, symptom, QUOTES_ALSO_SCRAPS);
    g_autoptr(sqlite3_stmt) link = find_index_prepare(index, "INSERT INTO links VALUES (?, ?, ?)");
    for (unsigned i = 0; i < quoted->len; i++) {
        const struct quote *quote = &g_array_index(quoted, struct quote, i);
        sqlite3_bind_int64(link, 1, quote->error);
        sqlite3_bind_int64(link, 2, scenario);
        sqlite3_bind_int(link, 3, quote->by_code || !quote->is_general);
        sqlite3_step(link);
        sqlite3_reset(link);
    }
}

/* `seen` has the symptoms of the file's earlier cases. */
static void add_case(sqlite3 *index, const char *file, const char *source, const struct node *scenario,
                     GHashTable *seen)
{
    const char *symptom = node_text(scenario, "symptom", NULL);
    if (!g_hash_table_add(seen, g_strdup(symptom ? symptom : "")))
        return;
    g_autofree char *complaints = join_lines(node_get(scenario, "complaints"));
    int64_t id = insert(index,
                        "INSERT INTO entries (file, title, symptom, cause, remedy, about, complaints, source)"
                        "  VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                        file, node_text(scenario, "name", file), symptom, node_text(scenario, "cause", NULL),
                        node_text(scenario, "remedy", NULL), node_text(scenario, "description", NULL),
                        complaints, source);
    if (symptom)
        link_errors(index, id, symptom);
}

/* Files are not checked, so that a scenario which is written before its feature does not stop the build. */
static void add_scenario(sqlite3 *index, const char *file, const char *path)
{
    size_t length;
    g_autofree char *source = text_load(path, YAML_MAX_BYTES, &length, NULL);
    g_autoptr(Node) document = source ? yaml_parse_file(path, source, length, NULL) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!node_get(document, "name"))
        return;
    node_foreach (node_get(document, "cases"), twin) {
        g_autoptr(Node) merged =
            node_is(twin->value, NODE_MAP) ? node_merge(document, twin->value) : node_ref(document);
        add_case(index, file, source, merged, seen);
    }
    if (g_hash_table_size(seen) == 0)
        add_case(index, file, source, document, seen);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_scenarios(sqlite3 *index, const char *relative)
{
    g_autofree char *path = text_bundled_path(relative);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) children = g_ptr_array_new_with_free_func(g_free);
    if (g_str_has_suffix(relative, ".yaml"))
        add_scenario(index, relative, path);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(children, g_build_filename(relative, name, NULL));
    g_ptr_array_sort(children, compare_names);
    for (unsigned i = 0; i < children->len; i++)
        add_scenarios(index, children->pdata[i]);
}

static struct node *load_bundled(const char *relative, GError **error)
{
    g_autofree char *path = text_bundled_path(relative);
    return yaml_load(path, error);
}

static bool run_script(sqlite3 *index, const char *sql, GError **error)
{
    return sqlite3_exec(index, sql, NULL, NULL, NULL) == SQLITE_OK ||
           fail(error, FAIL_HARNESS, "cannot build the index of `find`: %s", sqlite3_errmsg(index));
}

bool find_index_write(const char *path, GError **error)
{
    g_autoptr(Node) vocabulary = load_bundled("fixtures/find/vocabulary.yaml", error);
    g_autoptr(Node) notes = vocabulary ? load_bundled("fixtures/find/errors.yaml", error) : NULL;
    g_autoptr(sqlite3) index = NULL;
    sqlite3_open(":memory:", &index);
    if (!notes || !run_script(index, tables, error))
        return false;
    add_vocabulary(index, vocabulary);
    for (enum sf_code code = SF_OK + 1; code < SF_CODE_COUNT; code++)
        add_error(index, sf_row(code), node_get(notes, sf_row(code)->name));
    add_scenarios(index, "scenarios");
    if (!run_script(index, finishing, error))
        return false;
    sqlite3_int64 size;
    unsigned char *bytes = sqlite3_serialize(index, "main", &size, 0);
    bool saved = text_save(path, (const char *)bytes, (size_t)size, error);
    sqlite3_free(bytes);
    return saved;
}

/* One transaction spares each query its own locking. */
sqlite3 *find_index_open(const char *path, GError **error)
{
    g_autoptr(sqlite3) index = NULL;
    if (sqlite3_open_v2(path, &index, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
        sqlite3_exec(index, "BEGIN; SELECT 1 FROM words LIMIT 1", NULL, NULL, NULL) == SQLITE_OK)
        return g_steal_pointer(&index);
    fail(error, FAIL_HARNESS, "%s: %s. The build writes this file, so build or install orgsim again.", path,
         sqlite3_errmsg(index));
    return NULL;
}
