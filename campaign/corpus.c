#include "campaign/corpus.h"

#include <inttypes.h>

struct corpus {
    char *folder;
    GMutex mutex;
    GPtrArray *paths;
    GHashTable *known; /* the same paths */
};

struct corpus *corpus_open(const char *folder, GError **error)
{
    GPtrArray *paths = folder_list(folder, false, error);
    if (paths == NULL)
        return NULL;
    struct corpus *corpus = g_new0(struct corpus, 1);
    *corpus =
        (struct corpus){.folder = g_strdup(folder), .paths = paths, .known = g_hash_table_new(g_str_hash, g_str_equal)};
    g_mutex_init(&corpus->mutex);
    for (guint index = 0; index < paths->len; index++)
        g_hash_table_add(corpus->known, paths->pdata[index]);
    return corpus;
}

void corpus_close(struct corpus *corpus)
{
    g_hash_table_unref(corpus->known);
    g_ptr_array_unref(corpus->paths);
    g_mutex_clear(&corpus->mutex);
    g_free(corpus->folder);
    g_free(corpus);
}

bool corpus_add(struct corpus *corpus, struct bytes input, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%016" PRIx64 ".case", corpus->folder, bytes_hash(input, 0));
    LOCKED(&corpus->mutex);
    if (g_hash_table_contains(corpus->known, path))
        return true;
    if (!file_replace(path, input, error))
        return false;
    g_hash_table_add(corpus->known, path);
    g_ptr_array_add(corpus->paths, g_steal_pointer(&path));
    return true;
}

size_t corpus_count(struct corpus *corpus)
{
    LOCKED(&corpus->mutex);
    return corpus->paths->len;
}

GBytes *corpus_load(struct corpus *corpus, size_t index)
{
    LOCKED(&corpus->mutex);
    return file_map(corpus->paths->pdata[index], NULL);
}
