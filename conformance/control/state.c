#include "conformance/control/state.h"

#include "base/journal.h"
#include "base/text.h"
#include "conformance/steps/live_sender.h"
#include "sim/api/skyvva/skyvva.h"
#include "sim/bus/bus.h"
#include "sim/faults/faults.h"
#include "sim/meta/meta.h"
#include "sim/org.h"

static void put_texts(GString *out, const char *key, const char *const *texts)
{
    jw_put_array(out, key);
    for (; *texts; texts++)
        jw_string(out, *texts);
    jw_array_end(out);
}

static void write_field(GString *out, const struct object *object, const struct field *field)
{
    jw_object(out);
    jw_put_string(out, "name", field->name);
    jw_put_string(out, "type", field_types[field->type].name);
    jw_put_boolean(out, "readOnly", (field->flags & FIELD_READ_ONLY) || !field_is_stored(field));
    bool is_filled_unasked = field == object->owner || field->default_text || field->default_formula;
    if (field->flags & FIELD_REQUIRED && !is_filled_unasked)
        jw_put_boolean(out, "required", true);
    if (field->values)
        put_texts(out, "values", field->values);
    jw_object_end(out);
}

static void write_object(GString *out, const struct object *object)
{
    jw_object(out);
    jw_put_string(out, "name", object->name);
    jw_put_boolean(out, "event", object->flags & OBJECT_EVENT);
    jw_put_boolean(out, "createable", !(object->flags & OBJECT_NO_CREATE));
    jw_put_boolean(out, "deletable", !(object->flags & OBJECT_NO_DELETE));
    jw_put_optional(out, "nameField", object->name_field ? object->name_field->name : NULL);
    jw_put_array(out, "fields");
    for (size_t i = 0; i < object->field_count; i++)
        write_field(out, object, object->fields[i]);
    jw_array_end(out);
    jw_object_end(out);
}

void control_write_state(GString *out, struct org *org, const struct org_session *session,
                         const struct subject *live_sender)
{
    g_auto(GStrv) flows = text_bundled_names("fixtures/flows");
    jw_object(out);
    jw_put_string(out, "session", session->id);
    jw_put_integer(out, "began", session->first_seq);
    live_sender_put_status(live_sender, out);
    put_texts(out, "flows", (const char *const *)flows);
    jw_key(out, "faults");
    faults_write_status(org->faults, out);
    jw_put_integer(out, "first", journal_first(org->journal));
    jw_put_integer(out, "last", journal_last(org->journal));
    jw_put_instant(out, "calendar", loop_calendar_ms(org->loop));
    jw_key(out, "channels");
    bus_write_status(org->bus, out);
    jw_key(out, "baskets");
    skyvva_write_baskets(&org->api, out);
    jw_put_array(out, "objects");
    for (size_t i = 0; i < meta_count(org->meta); i++)
        write_object(out, meta_at(org->meta, i));
    jw_array_end(out);
    put_texts(out, "faultPoints", fault_point_names);
    jw_put_array(out, "errors");
    for (enum sf_code code = SF_OK + 1; code < SF_CODE_COUNT; code++)
        jw_string(out, sf_row(code)->name);
    jw_array_end(out);
    jw_object_end(out);
}
