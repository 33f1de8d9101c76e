/* The host's AMD GPUs as HIP will number them, with free memory. No device is opened, no HIP context is made, no
 * program is started, and nothing is global: snapshots can be made and read from any thread, and across fork().
 *
 * Text is UTF-8, belongs to its snapshot, and is NULL if not known. A number that is not known is -1. */

#ifndef GFXSTACK_GPUS_H
#define GFXSTACK_GPUS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GFXSTACK_API __attribute__((visibility("default")))

typedef struct gfxstack_host gfxstack_host;

/* Later versions only append members, so never allocate one or step from one to the next. */
typedef struct gfxstack_gpu {
  int64_t node;      /* in the KFD topology */
  int64_t hip_index; /* -1 if HIP will not see it */
  int64_t render_minor;
  int64_t compute_units;
  int64_t numa_node;
  int64_t partition;   /* -1 for a whole card */
  int64_t total_bytes; /* of the pool that HIP allocates from */
  int64_t free_bytes;  /* an estimate, when the snapshot was made */
  int64_t carve_out_bytes;
  int32_t integrated;     /* 1 for the graphics of a desktop or laptop CPU */
  int32_t unified_memory; /* 1 for those, and for MI300A */
  const char* product;
  const char* target;              /* the hardware's: "gfx90a" */
  const char* effective_target_id; /* what HIP loads code for, after overrides: "gfx90a:sramecc+:xnack-" */
  const char* uuid;
  const char* pci_address;
  const char* cpu_list;       /* the nearest CPUs: "0-15,64-79" */
  const char* hidden;         /* NULL, or a stable name such as "rocr-mask" */
  const char* hidden_message; /* the same for people */
} gfxstack_gpu;

GFXSTACK_API const char* gfxstack_version(void);

/* Takes a snapshot. `sysroot` is NULL for this machine. `environment` is NULL for this process's variables, or else
 * "NAME=value" strings up to a NULL, such as those of a child that is yet to start.
 * A host without GPUs is no failure. On failure it returns NULL and sets errno: ENOTDIR for a bad sysroot, or ENOMEM.
 */
GFXSTACK_API gfxstack_host* gfxstack_host_read(const char* sysroot, const char* const* environment);
GFXSTACK_API void gfxstack_host_free(gfxstack_host* host);

/* NULL if the HIP run time would start; otherwise a stable name such as "kfd-missing", and the same for people.
 * "wsl" means that GPUs cannot be listed, not that HIP fails. */
GFXSTACK_API const char* gfxstack_host_failure(const gfxstack_host* host);
GFXSTACK_API const char* gfxstack_host_failure_message(const gfxstack_host* host);

/* Every GPU, hidden or not, in KFD order. NULL beyond the last. */
GFXSTACK_API size_t gfxstack_gpu_count(const gfxstack_host* host);
GFXSTACK_API const gfxstack_gpu* gfxstack_gpu_at(const gfxstack_host* host, size_t position);

/* The GPUs that HIP will see, by its index. NULL beyond the last. */
GFXSTACK_API size_t gfxstack_visible_count(const gfxstack_host* host);
GFXSTACK_API const gfxstack_gpu* gfxstack_visible_at(const gfxstack_host* host, size_t hip_index);

/* Reads the free memory of one of the snapshot's GPUs again, and leaves the snapshot as it is. */
GFXSTACK_API int64_t gfxstack_free_bytes_now(const gfxstack_host* host, const gfxstack_gpu* gpu);

/* Writes the value of HIP_VISIBLE_DEVICES that leaves the `count` best GPUs with that much free. As with snprintf, it
 * returns the length needed, without the NUL; 0 means that there are too few such GPUs. */
GFXSTACK_API size_t gfxstack_pick(const gfxstack_host* host, size_t count, uint64_t min_free_bytes, char* mask,
                                  size_t mask_size);

#ifdef __cplusplus
}
#endif

#endif
