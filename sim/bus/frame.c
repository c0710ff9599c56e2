#include "sim/bus/frame.h"

#include "base/jw.h"

enum { LENGTH_DELIMITED = 2 };

static size_t field_size(size_t size)
{
    return 1 + (g_bit_storage(size) + 6) / 7 + size;
}

static void open_field(GString *out, unsigned number, size_t size)
{
    avro_put_varint(out, number << 3 | LENGTH_DELIMITED);
    avro_put_varint(out, size);
}

static void put_field(GString *out, unsigned number, const void *data, size_t size)
{
    open_field(out, number, size);
    jw_append(out, data, size);
}

void frame_put(GString *out, const struct event_frame *frame)
{
    size_t producer_event =
        field_size(frame->id.size) + field_size(frame->schema_id.size) + field_size(frame->payload.size);
    open_field(out, 1, field_size(producer_event) + field_size(frame->replay_id.size));
    open_field(out, 1, producer_event);
    put_field(out, 1, frame->id.data, frame->id.size);
    put_field(out, 2, frame->schema_id.data, frame->schema_id.size);
    put_field(out, 3, frame->payload.data, frame->payload.size);
    put_field(out, 2, frame->replay_id.data, frame->replay_id.size);
}

static uint64_t enter_field(struct avro_input *in)
{
    avro_take_fixed(in, 1);
    return avro_take_varint(in);
}

struct event_frame frame_of(const struct event *event)
{
    struct avro_input in = avro_input_of(event->bytes, event->size);
    struct event_frame frame;
    enter_field(&in);
    enter_field(&in);
    frame.id = avro_take_fixed(&in, enter_field(&in));
    frame.schema_id = avro_take_fixed(&in, enter_field(&in));
    frame.payload = avro_take_fixed(&in, enter_field(&in));
    frame.replay_id = avro_take_fixed(&in, enter_field(&in));
    return frame;
}
