/* New rows that SQLite does not have yet. Storing a row costs more than the rest of its save, and most rows
 * of a load or of a stream of changes are never read. So without a data folder a new row waits, packed, until
 * something reads its table.
 *
 * A table's rows are in the order written, and those before `stored` have gone into SQLite. These stay until
 * the outermost transaction ends, since a rollback can undo the storing of a row and not its writing. */
#include "base/jw.h"
#include "sim/records/store.h"

/* A row is the record's room for texts, and then a head for each value that is not its column's default. */
struct waiting_row {
    uint64_t written_in, stored_in; /* the latest savepoint at the time */
    uint16_t room_used;
    char bytes[];
};

struct value_head {
    uint16_t field;
    uint16_t place; /* of a text in the room, or else one of the following */
};

enum { END_OF_ROW = RECORD_ROOM_BYTES, NUMBER_FOLLOWS, INTEGER_FOLLOWS, TEXT_FOLLOWS };

static void pack_value(GString *out, const struct record *record, size_t index)
{
    const struct value *value = &record->values[index];
    struct value_head head = {.field = (uint16_t)index};
    if (value->kind != VALUE_TEXT)
        head.place = value->kind == VALUE_NUMBER ? NUMBER_FOLLOWS : INTEGER_FOLLOWS;
    else
        head.place =
            record_has_spilled(record, value) ? TEXT_FOLLOWS : (uint16_t)(value->text - record_room(record));
    jw_append(out, &head, sizeof head);
    if (head.place == TEXT_FOLLOWS)
        jw_append(out, value->text, strlen(value->text) + 1);
    else if (value->kind != VALUE_TEXT)
        jw_append(out, &value->integer, sizeof value->integer);
}

static struct waiting_row *pack(struct table *table, const struct record *record)
{
    struct records *records = table->records;
    struct waiting_row row = {.written_in = records->savepoint_count,
                              .room_used = (uint16_t)record->room_used};
    GString *out = g_string_truncate(records->packed_row, 0);
    jw_append(out, &row, offsetof(struct waiting_row, bytes));
    jw_append(out, record_room(record), row.room_used);
    for (size_t i = 0, count = table->object->field_count; i < count; i++) {
        if (value_is_empty(&record->values[i]) ||
            is_column_default(table->object->fields[i], &record->values[i]))
            continue;
        if (!table->columns[i].filled)
            table_fill_column(table, i);
        pack_value(out, record, i);
    }
    jw_append(out, &(struct value_head){.place = END_OF_ROW}, sizeof(struct value_head));
    return g_memdup2(out->str, out->len);
}

/* The texts are borrowed from the row. */
static void unpack(const struct waiting_row *row, struct value *values)
{
    for (const char *at = row->bytes + row->room_used;;) {
        struct value_head head;
        memcpy(&head, at, sizeof head);
        at += sizeof head;
        struct value *value = &values[head.field];
        if (head.place == END_OF_ROW)
            return;
        if (head.place < RECORD_ROOM_BYTES) {
            *value = TEXT_VALUE(row->bytes + head.place);
        } else if (head.place == TEXT_FOLLOWS) {
            *value = TEXT_VALUE(at);
            at += strlen(at) + 1;
        } else {
            value->kind = head.place == NUMBER_FOLLOWS ? VALUE_NUMBER : VALUE_INTEGER;
            memcpy(&value->integer, at, sizeof value->integer);
            at += sizeof value->integer;
        }
    }
}

void waiting_add(struct table *table, const struct record *record)
{
    g_assert(table->object->field_count <= UINT16_MAX);
    g_ptr_array_add(table->waiting.rows, pack(table, record));
}

struct record *waiting_record(const struct table *table, guint index)
{
    const struct object *object = table->object;
    g_autofree struct value *values = g_new(struct value, object->field_count);
    for (size_t i = 0; i < object->field_count; i++)
        values[i] = column_default(object->fields[i]);
    unpack(table->waiting.rows->pdata[index], values);
    struct record *record = record_new(object);
    for (size_t i = 0; i < object->field_count; i++)
        record_set(record, object->fields[i], values[i]);
    return record;
}

void waiting_forget_stored(struct table *table)
{
    g_ptr_array_remove_range(table->waiting.rows, 0, table->waiting.stored);
    table->waiting.stored = 0;
}

void waiting_store(struct table *table)
{
    struct records *records = table->records;
    struct waiting_rows *waiting = &table->waiting;
    size_t count = table->object->field_count;
    g_autofree struct value *defaults = g_new(struct value, 2 * count);
    struct value *values = defaults + count;
    for (size_t i = 0; i < count; i++)
        defaults[i] = column_default(table->object->fields[i]);

    bool is_final = !records->savepoints->len;
    bool needs_transaction = is_final && waiting->rows->len > 1;
    if (needs_transaction)
        database_step(records->begin);
    for (; waiting->stored < waiting->rows->len; waiting->stored++) {
        struct waiting_row *row = waiting->rows->pdata[waiting->stored];
        unpack(row, memcpy(values, defaults, count * sizeof *values));
        table_store_row(table, values);
        row->stored_in = records->savepoint_count;
        /* At once, so that SQLite's pages take its room. */
        if (is_final)
            g_clear_pointer(&waiting->rows->pdata[waiting->stored], g_free);
    }
    if (needs_transaction)
        database_step(records->release);
    if (is_final)
        waiting_forget_stored(table);
    else
        records->keeps_stored_rows = true;
}

static const struct waiting_row *row_at(const struct waiting_rows *waiting, guint index)
{
    return waiting->rows->pdata[index];
}

bool waiting_roll_back(struct table *table, uint64_t savepoint)
{
    struct waiting_rows *waiting = &table->waiting;
    guint kept = waiting->rows->len;
    while (kept > 0 && row_at(waiting, kept - 1)->written_in >= savepoint)
        kept--;
    g_ptr_array_set_size(waiting->rows, (gint)kept);
    guint was_stored = waiting->stored = MIN(waiting->stored, kept);
    while (waiting->stored > 0 && row_at(waiting, waiting->stored - 1)->stored_in >= savepoint)
        waiting->stored--;
    return waiting->stored < was_stored;
}
