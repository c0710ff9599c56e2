/* Finds rows by ID, external ID or unique text without asking SQLite, so that a value which no row has costs
 * neither an index nor the storing of the rows that wait.
 *
 * A field's map is made at its first use, and goes from the hash of each value that a row has had since then
 * to that row. Nothing is taken out, so a miss is certain and a hit has to be checked against the row. A data
 * folder has no maps, since its indexes outlast the process. */
#include "sim/records/store.h"

/* A map's values are these two, or a rowid counted on from the second. */
enum { HELD_BY_WAITING_ROW = 1, HELD_BY_SEVERAL };

struct key_map {
    const struct field *field;
    GHashTable *rows;
    uint64_t made_in; /* the latest savepoint at the time */
    struct key_map *next;
};

static void *key_of(const char *text)
{
    return GSIZE_TO_POINTER(text_hash(text));
}

static size_t holder_of(const struct key_map *map, void *key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(map->rows, key));
}

static void add(struct key_map *map, const char *text, int64_t rowid)
{
    void *key = key_of(text);
    size_t was = holder_of(map, key);
    size_t holder = rowid ? HELD_BY_SEVERAL + (size_t)rowid : HELD_BY_WAITING_ROW;
    bool is_same_row = rowid && (was == holder || was == HELD_BY_WAITING_ROW);
    g_hash_table_insert(map->rows, key, GSIZE_TO_POINTER(!was || is_same_row ? holder : HELD_BY_SEVERAL));
}

void keys_note(struct table *table, const struct value *values, int64_t rowid)
{
    for (struct key_map *map = table->keys; map; map = map->next)
        if (values[map->field->index].kind == VALUE_TEXT)
            add(map, values[map->field->index].text, rowid);
}

static void fill(struct table *table, struct key_map *map)
{
    const char *column = map->field->name;
    table_of(table->records, table->object);
    g_hash_table_remove_all(map->rows);
    map->made_in = table->records->savepoint_count;
    g_autoptr(sqlite3_stmt) rows =
        database_prepare(table->db, "SELECT \"%w\", rowid FROM \"%w\" WHERE \"%w\" NOT NULL", column,
                         table->object->name, column);
    while (database_step(rows))
        add(map, sqlite_text(rows, 0), sqlite3_column_int64(rows, 1));
}

static struct key_map *need_map(struct table *table, const struct field *field)
{
    struct key_map *map = table->keys;
    while (map && map->field != field)
        map = map->next;
    bool is_new = !map;
    if (is_new) {
        struct key_map empty = {.field = field, .rows = g_hash_table_new(NULL, NULL), .next = table->keys};
        map = table->keys = g_memdup2(&empty, sizeof empty);
    }
    bool is_mostly_stale = g_hash_table_size(map->rows) / 2 > table->last_serial;
    if (is_new || is_mostly_stale)
        fill(table, map);
    return map;
}

int64_t keys_find(struct table *table, const struct field *field, const struct value *value)
{
    bool is_key =
        field->flags & (FIELD_ID_LOOKUP | FIELD_UNIQUE) && field_kind(field) == VALUE_TEXT && !field->formula;
    if (!is_key || value->kind != VALUE_TEXT || table->db->folder ||
        table->last_serial <= ROWS_WORTH_AN_INDEX)
        return KEY_IN_ANY_ROW;
    const struct key_map *map = need_map(table, field);
    void *key = key_of(value->text);
    if (!holder_of(map, key))
        return KEY_IN_NO_ROW;
    table_of(table->records, table->object);
    size_t holder = holder_of(map, key);
    if (holder == HELD_BY_WAITING_ROW) /* which was rolled back, or it would be stored now */
        return KEY_IN_NO_ROW;
    return holder == HELD_BY_SEVERAL ? KEY_IN_ANY_ROW : (int64_t)(holder - HELD_BY_SEVERAL);
}

void keys_roll_back(struct table *table, uint64_t savepoint)
{
    for (struct key_map *map = table->keys; map; map = map->next)
        if (map->made_in >= savepoint)
            fill(table, map);
}

void keys_clear(struct table *table)
{
    while (table->keys) {
        g_autofree struct key_map *map = table->keys;
        table->keys = map->next;
        g_hash_table_unref(map->rows);
    }
}
