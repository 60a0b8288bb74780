#include "stdlib/artifact/artifact.h"

#include "stdlib/artifact/layout.h"
#include "stdlib/base/file.h"

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static_assert(sizeof(struct artifact_header) == 144, "the header has no hidden padding");
static_assert(sizeof(struct stored_row) == 28, "a row has no hidden padding");

uint64_t artifact_fingerprint(void)
{
    const struct record *records[] = {&settings_record, &access_record, &manifest_record,
                                      &match_record, &secrets_file_record};
    uint64_t fingerprint = ARTIFACT_VERSION;
    for (size_t i = 0; i < COUNT_OF(records); i++)
        fingerprint = record_fingerprint(records[i], fingerprint);
    return fingerprint;
}

uint64_t artifact_compute_checksum(struct str bytes)
{
    return hash_str(str_skip(bytes, offsetof(struct artifact_header, index_seed)), 0);
}

bool artifact_has_magic(struct str bytes)
{
    return str_starts_with(bytes, STR(ARTIFACT_MAGIC));
}

/* All that the start of a file of this size can show. */
static bool check_header(struct str start, size_t size, struct error *error)
{
    const struct artifact_header *header = (const void *)start.ptr;
    if (!artifact_has_magic(start))
        return error_set(error, "not an artifact; make one with 'occ CONFIG -o gateway.bin'");
    if (start.len < sizeof *header)
        return error_set(error, "the artifact is truncated: it has only %zu bytes", start.len);
    if (header->version != ARTIFACT_VERSION || header->fingerprint != artifact_fingerprint())
        return error_set(error, "the artifact was made by another version of occ; recompile it");
    if (size != header->size)
        return error_set(error, "the artifact is %s: it has %zu bytes, not %u",
                         size < header->size ? "truncated" : "damaged", size, header->size);
    return true;
}

static bool check_checksum(struct str bytes, struct error *error)
{
    const struct artifact_header *header = (const void *)bytes.ptr;
    return header->checksum == artifact_compute_checksum(bytes) ||
           error_set(error, "the artifact is damaged: its checksum does not match");
}

struct artifact *artifact_open(struct str bytes, struct error *error)
{
    if (!check_header(bytes, bytes.len, error) || !check_checksum(bytes, error))
        return NULL;
    struct artifact *artifact = NEW(struct artifact);
    if (!artifact_verify(artifact, bytes, error)) {
        error_prefix(error, "the artifact is damaged");
        artifact_close(&artifact);
    }
    return artifact;
}

/* The kernel aligns a mapping for huge pages if it is a whole number of them. */
static size_t mapping_size(size_t size)
{
    return size < HUGE_PAGE_BYTES ? size : size + -size % HUGE_PAGE_BYTES;
}

/* A copy, since writing over a mapped file would change or remove the pages under a running
 * program. */
static bool map_copy(const char *path, struct str *bytes, struct error *error)
{
    struct stat status;
    AUTO(fd_close) int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0 || fstat(file, &status) < 0)
        return error_errno(error, "cannot open");
    if (!S_ISREG(status.st_mode))
        return error_set(error, "not a regular file");
    if ((uint64_t)status.st_size > ARTIFACT_MAX_BYTES)
        return error_set(error, "larger than an artifact can be (%zu MiB)",
                         ARTIFACT_MAX_BYTES / MIB);
    size_t size = (size_t)status.st_size;
    if (!size)
        return error_set(error, "the artifact is truncated: it is empty");

    /* First, so that a large file of another kind costs nothing. */
    struct artifact_header header;
    ssize_t got = pread(file, &header, sizeof header, 0);
    if (got < 0)
        return error_errno(error, "cannot read");
    if (!check_header((struct str){(const char *)&header, (size_t)got}, size, error))
        return false;

    char *copy =
        mmap(NULL, mapping_size(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return error_errno(error, "cannot map");
    *bytes = (struct str){copy, size};
    prefer_huge_pages(copy, mapping_size(size));
    /* If the file shrinks meanwhile, the rest stays zero and the checksum tells. */
    if (read(file, copy, size) < 0)
        return error_errno(error, "cannot read");
    return mprotect(copy, mapping_size(size), PROT_READ) == 0 || error_errno(error, "cannot map");
}

struct artifact *artifact_load(const char *path, struct error *error)
{
    struct str bytes = {0};
    struct artifact *artifact = map_copy(path, &bytes, error) ? artifact_open(bytes, error) : NULL;
    if (artifact) {
        artifact->mapping = (void *)bytes.ptr;
        return artifact;
    }
    if (bytes.len)
        munmap((void *)bytes.ptr, mapping_size(bytes.len));
    error_prefix(error, "%s", path);
    return NULL;
}

void artifact_close(struct artifact **artifact)
{
    if (!*artifact)
        return;
    if ((*artifact)->mapping)
        munmap((*artifact)->mapping, mapping_size((*artifact)->header->size));
    arena_release(&(*artifact)->arena);
    free(*artifact);
    *artifact = NULL;
}

void artifact_decode(struct str bytes, const struct record *record, struct arena *arena,
                     void *value)
{
    if (!record_decode(bytes, record, arena, value))
        abort();
}

uint64_t artifact_checksum(const struct artifact *artifact)
{
    return artifact->header->checksum;
}

const struct settings *artifact_settings(const struct artifact *artifact)
{
    return &artifact->settings;
}

uint32_t artifact_agent_count(const struct artifact *artifact)
{
    return artifact->agents.count;
}

struct str artifact_agent_id(const struct artifact *artifact, uint32_t agent)
{
    assert(agent < artifact->agents.count);
    return artifact_text(artifact, artifact->agents.items[agent].id);
}

uint32_t artifact_find_agent(const struct artifact *artifact, struct str id)
{
    return index_find(&artifact->index, SCOPE_AGENTS, id, artifact->agents.count);
}

uint32_t artifact_default_agent(const struct artifact *artifact)
{
    return artifact->header->fallback.agent;
}

struct str artifact_manifest_bytes(const struct artifact *artifact, uint32_t agent)
{
    assert(agent < artifact->agents.count);
    return artifact_text(artifact, artifact->agents.items[agent].manifest);
}

const struct manifest *artifact_manifest(const struct artifact *artifact, uint32_t agent,
                                         struct arena *arena)
{
    struct manifest *manifest = ARENA_NEW(arena, struct manifest);
    artifact_decode(artifact_manifest_bytes(artifact, agent), &manifest_record, arena, manifest);
    return manifest;
}
