// Stands in for HIP's registration calls, to see where a loaded binary's wrappers point.
//
// For each wrapper of the binary named in OWNER it writes a numbered file in the folder OUT: the bundle or, if built
// with WITH_COMGR, the code object that ROCm's own comgr finds there for the target in ISA. As a program it loads its
// argument; it can also be preloaded, and with STOP_AFTER ends a program that would go on to need a GPU.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void save(const char* bytes, size_t size) {
  static int count;
  char path[4096];
  snprintf(path, sizeof path, "%s/%05d", getenv("OUT"), count++);
  FILE* file = fopen(path, "wb");
  if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) abort();
}

static uint64_t number_at(const char* bytes, size_t size) {
  uint64_t value = 0;
  memcpy(&value, bytes, size);
  return value;
}

// 0 for what is no bundle.
static size_t size_of(const char* bundle) {
  if (memcmp(bundle, "CCOB", 4) == 0) return number_at(bundle + 8, bundle[4] == 2 ? 4 : 8);
  if (memcmp(bundle, "__CLANG_OFFLOAD_BUNDLE__", 24) != 0) return 0;
  size_t size = 0;
  const char* row = bundle + 32;
  for (uint64_t left = number_at(bundle + 24, 8); left > 0; --left, row += 24 + number_at(row + 16, 8))
    if (number_at(row, 8) + number_at(row + 8, 8) > size) size = number_at(row, 8) + number_at(row + 8, 8);
  return size;
}

#ifdef WITH_COMGR
#include <amd_comgr/amd_comgr.h>

#define CALL(name, ...) \
  if (amd_comgr_##name(__VA_ARGS__) != AMD_COMGR_STATUS_SUCCESS) return save("", 0)

static void look_up(const char* bundle, const char* isa) {
  amd_comgr_data_t data;
  amd_comgr_code_object_info_t query = {isa, 0, 0};
  CALL(create_data, AMD_COMGR_DATA_KIND_FATBIN, &data);
  CALL(set_data, data, 4096, bundle);  // as HIP does
  CALL(lookup_code_object, data, &query, 1);
  save(bundle + query.offset, query.size);
}

static void unbundle(const char* bundle, const char* entry) {
  amd_comgr_data_t data, code;
  amd_comgr_data_set_t in, out;
  amd_comgr_action_info_t action;
  size_t size = 0;
  CALL(create_data, AMD_COMGR_DATA_KIND_OBJ_BUNDLE, &data);
  CALL(set_data, data, size_of(bundle), bundle);
  CALL(set_data_name, data, "bundle.hipfb");
  CALL(create_data_set, &in);
  CALL(create_data_set, &out);
  CALL(data_set_add, in, data);
  CALL(create_action_info, &action);
  CALL(action_info_set_bundle_entry_ids, action, &entry, 1);
  CALL(do_action, AMD_COMGR_ACTION_UNBUNDLE, action, in, out);
  CALL(action_data_get_data, out, AMD_COMGR_DATA_KIND_EXECUTABLE, 0, &code);
  CALL(get_data, code, &size, NULL);
  char* bytes = malloc(size + 1);
  CALL(get_data, code, &size, bytes);
  save(bytes, size);
  free(bytes);
  amd_comgr_release_data(code);
  amd_comgr_release_data(data);
  amd_comgr_destroy_data_set(in);
  amd_comgr_destroy_data_set(out);
}

static void report(const char* bundle) {
  char entry[256];
  snprintf(entry, sizeof entry, "hipv4-amdgcn-amd-amdhsa--%s", getenv("ISA"));
  if (memcmp(bundle, "CCOB", 4) == 0) return unbundle(bundle, entry);
  look_up(bundle, entry + strlen("hipv4-"));
}
#else
static void report(const char* bundle) { save(bundle, size_of(bundle)); }
#endif

void** __hipRegisterFatBinary(const char** wrapper) {
  static void* handle;
  static int count;
  Dl_info owner;
  if (!dladdr(wrapper, &owner) || !strstr(owner.dli_fname, getenv("OWNER"))) return &handle;
  report(wrapper[1]);
  if (getenv("STOP_AFTER") && ++count == atoi(getenv("STOP_AFTER"))) _Exit(0);
  return &handle;
}

void __hipUnregisterFatBinary(void) {}
void __hipRegisterFunction(void) {}
void __hipRegisterVar(void) {}
void __hipRegisterManagedVar(void) {}
void __hipPopCallConfiguration(void) {}
void hipLaunchKernel(void) {}

int main(int count, char** arguments) {
  void* library = count == 2 ? dlopen(arguments[1], RTLD_LAZY) : NULL;
  if (!library) return fprintf(stderr, "%s\n", dlerror()), 1;
  // Constants and variables that lie behind the bundles.
  const char* (*greeting)(void) = (const char* (*)(void))dlsym(library, "greeting");
  if (greeting) puts(greeting());
  return 0;
}
