#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool refuse(GError **error)
{
    return fail(error, FAIL_HARNESS, "cannot use a temporary file in %s: %s", g_get_tmp_dir(),
                g_strerror(errno));
}

static bool open_file(struct spool *spool, GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "orgsim-spool-XXXXXX", NULL);
    spool->fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    spool->is_open = spool->fd >= 0;
    return (spool->is_open && unlink(path) == 0) || refuse(error);
}

void spool_close(struct spool *spool)
{
    if (spool->is_open)
        close(spool->fd);
    *spool = (struct spool){0};
}

bool spool_write(struct spool *spool, const GString *text, struct spool_piece *piece, GError **error)
{
    if (!spool->is_open && !open_file(spool, error))
        return false;
    for (size_t done = 0; done < text->len;) {
        ssize_t count = pwrite(spool->fd, text->str + done, text->len - done, spool->end + (int64_t)done);
        if (count <= 0)
            return refuse(error);
        done += (size_t)count;
    }
    *piece = (struct spool_piece){spool->end, text->len};
    spool->end += (int64_t)text->len;
    return true;
}

bool spool_read(const struct spool *spool, struct spool_piece piece, GString *out, GError **error)
{
    size_t start = out->len;
    g_string_set_size(out, start + piece.length);
    return piece.length == 0 ||
           pread(spool->fd, out->str + start, piece.length, piece.offset) == (ssize_t)piece.length ||
           refuse(error);
}

void spool_release(const struct spool *spool, struct spool_piece piece)
{
    if (piece.length > 0)
        fallocate(spool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, piece.offset, (off_t)piece.length);
}
