#include "base/large_text.h"

#include <errno.h>
#include <sys/mman.h>

struct file_mapping {
    GList link;
    char *start;
    size_t size;
};

static GQueue mappings;

void large_text_clear(struct large_text *text)
{
    if (text->end)
        g_string_free(g_steal_pointer(&text->end), true);
    spool_close(&text->spool);
    g_clear_error(&text->error);
}

void large_text_write_end(struct large_text *text)
{
    struct spool_piece piece;
    if (!text->error)
        spool_write(&text->spool, text->end, &piece, &text->error);
    g_string_truncate(text->end, 0);
}

static void unmap(void *data)
{
    struct file_mapping *mapping = data;
    g_queue_unlink(&mappings, &mapping->link);
    munmap(mapping->start, mapping->size);
}

static void mapping_release(void *mapping)
{
    g_rc_box_release_full(mapping, unmap);
}

static GBytes *map(const struct spool *spool, GError **error)
{
    size_t size = (size_t)spool->end;
    char *start = mmap(NULL, size, PROT_READ, MAP_SHARED, spool->fd, 0);
    if (start == MAP_FAILED) {
        fail(error, FAIL_HARNESS, "cannot map a temporary file: %s", g_strerror(errno));
        return NULL;
    }
    struct file_mapping *mapping = g_rc_box_new(struct file_mapping);
    *mapping = (struct file_mapping){.link.data = mapping, .start = start, .size = size};
    g_queue_push_tail_link(&mappings, &mapping->link);
    return g_bytes_new_with_free_func(start, size - 1, mapping_release, mapping);
}

GBytes *large_text_finish(struct large_text *text, GError **error)
{
    if (!large_text_has_spilled(text))
        return g_string_free_to_bytes(g_steal_pointer(&text->end));
    g_string_append_c(text->end, '\0');
    large_text_write_end(text);
    GBytes *bytes = text->error ? NULL : map(&text->spool, error);
    if (text->error)
        g_propagate_error(error, g_steal_pointer(&text->error));
    large_text_clear(text);
    return bytes;
}

GBytes *large_text_keep(const char *bytes, size_t size)
{
    for (const GList *link = mappings.head; link; link = link->next) {
        struct file_mapping *mapping = link->data;
        if ((uintptr_t)bytes - (uintptr_t)mapping->start < mapping->size)
            return g_bytes_new_with_free_func(bytes, size, mapping_release, g_rc_box_acquire(mapping));
    }
    return g_bytes_new(bytes, size);
}

/* Giving pages back loses nothing, since they come from the file again when they are read. */
void large_text_passed(const char *from, const char *to)
{
    if ((uintptr_t)from / LARGE_TEXT_BYTES == (uintptr_t)to / LARGE_TEXT_BYTES)
        return;
    for (const GList *link = mappings.head; link; link = link->next) {
        const struct file_mapping *mapping = link->data;
        madvise(mapping->start, mapping->size, MADV_DONTNEED);
    }
}

void large_text_each_piece(const char *text, size_t size, large_text_piece_fn *take, void *data)
{
    for (size_t done = 0; done < size;) {
        size_t length = MIN(LARGE_TEXT_BYTES, size - done);
        take(text + done, length, data);
        large_text_passed(text + done, text + done + length);
        done += length;
    }
}
