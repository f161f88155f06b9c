package main

import "testing"

const rootSource = `package main

import (
	"github.com/containers/podman/v5/cmd/podman/registry"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	rootCmd = &cobra.Command{}
	runCmd  = &cobra.Command{Use: "run [options] IMAGE", Args: cobra.MinimumNArgs(1)}
	podCmd  = &cobra.Command{Use: "pod", Aliases: []string{"pods"}}
)

func define(cmd *cobra.Command, mode string) {
	flags := cmd.Flags()
	name := "net" + "work"
	flags.StringVar(&network, name, "", "")
	if mode == "pod" {
		return
	}
	if registry.IsRemote() {
		flags.Bool("remote-only", false, "")
	}
	if unknown() {
		flags.UintP("timeout", "t", 0, "")
	}
	flags.SetInterspersed(false)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		switch name {
		case "net":
			name = "network"
		}
		return pflag.NormalizedName(name)
	})
}

func init() {
	registry.Commands = append(registry.Commands, registry.CliCommand{Command: runCmd}, registry.CliCommand{Command: podCmd})
	define(runCmd, "run")
	define(podCmd, "pod")
	rootCmd.PersistentFlags().Bool("syslog", false, "")
}
`

const laterSource = `package main

func init() {
	runCmd.Flags().BoolVar(&replace, "replace", false, "")
	podCmd.Flags().String(computed(), "", "")
}
`

func TestTheTableFollowsTheCodeOfEachRelease(t *testing.T) {
	files := map[string]string{"cmd/podman/main.go": rootSource, "cmd/podman/registry/registry.go": "package registry"}
	all := table{[]release{{version: version{4, 9}}, {version: version{5, 0}}}, map[string]*history{}}
	for i := range all.releases {
		root, err := podman("").commandsOf(files)
		if err != nil {
			t.Fatal(err)
		}
		all.add("podman", root, i)
		files["cmd/podman/more.go"] = laterSource
	}
	const want = `podman	commands	pod pods=pod run
podman *	bool	syslog
podman pod	text	network
podman pod	traits	open@5.0..
podman run	alias	net=network
podman run	bool	replace@5.0..
podman run	operands	1..
podman run	short	t=timeout
podman run	text	network
podman run	traits	ordered
podman run	uint64	timeout
`
	if got := all.String(); got != want {
		t.Errorf("got:\n%s", got)
	}
}
