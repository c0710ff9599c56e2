#include "sim/api/skyvva/upload.h"

#include "base/jw.h"

void upload_mark(struct upload *upload, enum mark_type type, const char *name, const char *value)
{
    g_string_append_c(upload->marks, (char)type);
    jw_append(upload->marks, name, strlen(name) + 1);
    jw_append(upload->marks, value, strlen(value) + 1);
}

void upload_open(struct upload *upload, const struct mapping *level)
{
    upload->root_count += !level->link;
    upload->record_count++;
    upload->last_root_size = level->link ? upload->last_root_size + 1 : 1;
    upload->largest_root_size = MAX(upload->largest_root_size, upload->last_root_size);
    upload_mark(upload, MARK_OPEN, level->object->name, "");
}

struct mark upload_mark_at(const char *place)
{
    const char *value = strchr(place + 1, '\0') + 1;
    return (struct mark){(enum mark_type)place[0], place + 1, value, strchr(value, '\0') + 1};
}

const char *upload_skip(struct mark mark)
{
    for (int depth = mark.type == MARK_OPEN; depth > 0;) {
        mark = upload_mark_at(mark.next);
        depth += (mark.type == MARK_OPEN) - (mark.type == MARK_CLOSE);
    }
    return mark.next;
}
