#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool refuse(const struct spool *spool, const char *reason, GError **error)
{
    if (spool->path)
        return fail(error, FAIL_HARNESS, "cannot use %s: %s", spool->path, reason);
    return fail(error, FAIL_HARNESS, "cannot use a temporary file in %s: %s", g_get_tmp_dir(), reason);
}

static int open_temporary(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "orgsim-spool-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        unlink(path);
    return fd;
}

static bool need_file(struct spool *spool, GError **error)
{
    if (spool->is_open)
        return true;
    spool->fd = spool->path ? open(spool->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : open_temporary();
    if (spool->fd < 0)
        return refuse(spool, g_strerror(errno), error);
    spool->is_open = true;
    spool->end = lseek(spool->fd, 0, SEEK_END);
    return true;
}

void spool_close(struct spool *spool)
{
    if (spool->is_open)
        close(spool->fd);
    g_free(spool->path);
    *spool = (struct spool){0};
}

bool spool_write(struct spool *spool, const GString *text, struct spool_piece *piece, GError **error)
{
    if (!need_file(spool, error))
        return false;
    for (size_t done = 0; done < text->len;) {
        ssize_t count = pwrite(spool->fd, text->str + done, text->len - done, spool->end + (int64_t)done);
        if (count <= 0)
            return refuse(spool, g_strerror(errno), error);
        done += (size_t)count;
    }
    *piece = (struct spool_piece){spool->end, text->len};
    spool->end += (int64_t)text->len;
    return true;
}

bool spool_read(struct spool *spool, struct spool_piece piece, GString *out, GError **error)
{
    if (piece.length == 0)
        return true;
    if (!need_file(spool, error))
        return false;
    size_t start = out->len;
    g_string_set_size(out, start + piece.length);
    ssize_t count = pread(spool->fd, out->str + start, piece.length, piece.offset);
    return count == (ssize_t)piece.length ||
           refuse(spool, count < 0 ? g_strerror(errno) : "it has been cut short", error);
}

void spool_release(struct spool *spool, struct spool_piece piece)
{
    if (piece.length > 0 && need_file(spool, NULL))
        fallocate(spool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, piece.offset, (off_t)piece.length);
}
