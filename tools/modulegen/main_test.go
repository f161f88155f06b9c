package main

import (
	"slices"
	"testing"
)

func TestAModuleIsBuiltInOnlyIfEveryConfigSaysSo(t *testing.T) {
	modules := modulesByOption(
		"obj-$(CONFIG_A) += usb-a.o sub/\nobj-$(CONFIG_B) := b.o\nobj-$(CONFIG_C) += c.o\n",
		"config A\n\ttristate \"A\"\nconfig C\nmenuconfig B\n\ttristate\n")
	got := builtIn(modules, []string{"CONFIG_A=y\nCONFIG_B=y\nCONFIG_C=y\n", "CONFIG_A=y\nCONFIG_B=m\nCONFIG_C=y\n"})
	if !slices.Equal(got, []string{"usb_a"}) {
		t.Errorf("got %q", got)
	}
}
