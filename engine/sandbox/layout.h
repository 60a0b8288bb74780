/* What an agent's manifest comes to on this host: its folders as canonical paths, the programs that
 * it may run, and what must be kept from it there. The gateway works it out (survey.h). */
#ifndef OCL_SANDBOX_LAYOUT_H
#define OCL_SANDBOX_LAYOUT_H

#include "engine/wire/protocol.h"
#include "stdlib/artifact/sandbox.h"

#define SANDBOX_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* In a state folder, or on shared storage. */
#define SCRATCH_FOLDER "scratch"
#define SANDBOXES_FOLDER "shared"

enum guard_kind {
    GUARD_FOLDER,    /* hidden, and made if missing so that a model cannot plant it */
    GUARD_FILE,      /* hidden if it exists, with its copies, such as NAME.bak, NAME~, .NAME.swp */
    GUARD_RESERVED,  /* the same, and made empty if missing */
    GUARD_READ_ONLY, /* code that runs with more rights than the model has */
};

/* It takes effect in any visible folder that it lies inside. */
struct guard {
    struct str path;
    enum guard_kind kind;
};

struct guards {
    VEC_FIELDS(struct guard);
};

struct mounts {
    VEC_FIELDS(struct mount);
};

struct variables {
    VEC_FIELDS(struct named_value);
};

struct program {
    struct str problem; /* why it cannot run; empty if it can */
    struct str path;
    struct strs args;     /* those that the config sets */
    struct str script;    /* of a skill, on the host */
    struct str script_as; /* and in a sandbox */
    struct str cwd;
    struct mounts needs; /* read-only, besides the system's folders */
    struct variables env;
};

struct layout {
    struct str problem; /* why no tool may touch the folders; empty if they are in order */
    struct str workspace;
    struct str state_dir;
    struct str state_root;
    struct str files;   /* has its guests' folders: state_dir, or one on shared storage */
    struct str shared;  /* empty unless the sandbox is shared */
    struct str scratch; /* stands in for a workspace that is withheld */
    struct strs skill_folders;
    struct mounts system; /* the host's programs and libraries */
    struct mounts mounts; /* the config's */
    struct guards guards; /* only those that lie inside any of the above, or a program's needs */
    struct program shell;
    VEC(struct program) skills; /* as the manifest orders them */
    VEC(struct program) servers;
    struct program browser;
    struct str search_path; /* the engine's PATH */
    struct str docker_host;
    struct str zone;      /* for TZ; empty for that of /etc/localtime */
    struct str zone_rule; /* the same for a container that lacks tzdata; may be empty */
};

extern const struct record layout_record;

/* Whether the guard keeps this path from sight. */
bool guard_hides(const struct guard *guard, struct str path);

/* The guard's own path, and those of the copies that lie beside it now. */
struct strs guard_paths(const struct guard *guard, struct arena *arena);

/* By path, and without repeats. */
void guards_sort(struct guards *guards);
/* These borrow a run of the list: those on a canonical path itself, and those below it. */
struct guards guards_at(const struct guards *sorted, struct str path);
struct guards guards_inside(const struct guards *sorted, struct str folder);

#endif
