// Preloaded into a program that is asked for --help, this prints each table of options that it hands to getopt.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <getopt.h>
#include <stdio.h>

static void print(const char *shorts, const struct option *o) {
	dprintf(2, "\nspy short %s\n", shorts);
	for (; o && o->name; o++)
		dprintf(2, "spy long %s %d %d\n", o->name, o->has_arg, o->flag ? 0 : o->val);
}

int getopt_long(int argc, char *const *argv, const char *shorts, const struct option *longs, int *index) {
	print(shorts, longs);
	return ((typeof(getopt_long) *)dlsym(RTLD_NEXT, "getopt_long"))(argc, argv, shorts, longs, index);
}

int getopt(int argc, char *const *argv, const char *shorts) {
	print(shorts, NULL);
	return ((typeof(getopt) *)dlsym(RTLD_NEXT, "getopt"))(argc, argv, shorts);
}
