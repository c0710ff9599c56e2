#include "conformance/control/state.h"

#include "base/journal.h"
#include "sim/api/skyvva/skyvva.h"
#include "sim/bus/bus.h"
#include "sim/meta/meta.h"
#include "sim/org.h"

static void write_object(GString *out, const struct object *object)
{
    jw_object(out);
    jw_put_string(out, "name", object->name);
    jw_put_boolean(out, "event", object->flags & OBJECT_EVENT);
    jw_put_array(out, "fields");
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        jw_object(out);
        jw_put_string(out, "name", field->name);
        jw_put_string(out, "type", field_types[field->type].name);
        jw_put_boolean(out, "readOnly", (field->flags & FIELD_READ_ONLY) || !field_is_stored(field));
        jw_object_end(out);
    }
    jw_array_end(out);
    jw_object_end(out);
}

void control_write_state(GString *out, struct org *org, bool sender_running)
{
    jw_object(out);
    jw_put_boolean(out, "senderRunning", sender_running);
    jw_put_integer(out, "first", journal_first(org->journal));
    jw_put_integer(out, "last", journal_last(org->journal));
    jw_put_instant(out, "calendar", loop_calendar_ms(org->loop));
    jw_key(out, "channels");
    bus_write_status(org->bus, out);
    jw_key(out, "baskets");
    skyvva_write_baskets(org, out);
    jw_put_array(out, "objects");
    for (size_t i = 0; i < meta_count(org->meta); i++)
        write_object(out, meta_at(org->meta, i));
    jw_array_end(out);
    jw_put_array(out, "faultPoints");
    for (const char *const *point = fault_point_names; *point; point++)
        jw_string(out, *point);
    jw_array_end(out);
    jw_put_array(out, "errors");
    for (enum sf_code code = SF_OK + 1; code < SF_CODE_COUNT; code++)
        jw_string(out, sf_row(code)->name);
    jw_array_end(out);
    jw_object_end(out);
}
