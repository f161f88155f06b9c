package main

import (
	"cmp"
	"go/ast"
	"go/types"
	"log"
	"regexp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// daemonFlag is a flag of dockerd. Its key is the name under which it answers for daemon.json.
type daemonFlag struct{ name, short, key string }

// dockerTables goes by the flags as well as by the struct, since dockerd takes a key only if a flag answers for it.
func dockerTables(c clone.Clone) (keys, flags string) {
	const repository = "moby/moby"
	releases := releasesIn(c, `(?:docker-)?v(\d\d)\.(\d+)\.\d+`, 1809)
	settings := newKeyTable("docker", releases)
	names := newKeyTable("docker", releases)
	names.keepsLatest = true
	for _, r := range releases {
		for _, revision := range r.revisions {
			source := newGoSource(c, revision, `github\.com/(docker/docker|moby/moby(/v2)?)`)
			config := source.folder("daemon/config")
			taken := config.values["skipValidateOptions"].words()
			for _, key := range taken {
				names.add(r.version, "exempt", key, "any")
			}
			for _, flag := range daemonFlags(source) {
				taken = append(taken, flag.name, flag.key)
				names.add(r.version, "long", flag.name, flag.key)
				if flag.short != "" {
					names.add(r.version, "short", flag.short, flag.key)
				}
			}
			flat := config.values["flatOptions"].words()
			for _, key := range flat {
				names.add(r.version, "whole", key, "any")
			}
			add := func(section, key, kind string) {
				isGroup := kind == "map" && !slices.Contains(flat, key)
				if section != "" || isGroup || slices.Contains(taken, key) {
					settings.add(r.version, section, key, kind)
				}
			}
			describer{"json", add}.fields("", config.types["Config"])
		}
	}
	// The pools decode themselves.
	settings.addAlways("default-address-pools[]", "base", "string")
	settings.addAlways("default-address-pools[]", "size", "int")
	const subject = "long and short: dockerd's flags, with the key of each as its type.\n# " +
		"exempt: keys that need no flag. whole: maps whose entries are not taken for keys."
	return settings.text("The keys of daemon.json.", repository), names.text(subject, repository)
}

var flagMethod = regexp.MustCompile(`^flags\.\w*Var(P?)$`)

func daemonFlags(source *goSource) []daemonFlag {
	var flags []daemonFlag
	for _, folder := range [...]string{"cmd/dockerd", "daemon/command"} {
		p := source.folder(folder)
		for _, file := range p.files {
			for n := range ast.Preorder(file) {
				call, isCall := n.(*ast.CallExpr)
				if !isCall {
					continue
				}
				method := flagMethod.FindStringSubmatch(types.ExprString(call.Fun))
				if method == nil {
					continue
				}
				here := expression{call, file, p}
				flag := daemonFlag{name: here.part(call.Args[1]).word()}
				if method[1] == "P" {
					flag.short = here.part(call.Args[2]).word()
				}
				flag.key = cmp.Or(optionName(here.part(call.Args[0])), flag.name)
				flags = append(flags, flag)
			}
		}
	}
	if len(flags) == 0 {
		log.Fatalf("%s of moby has no flags", source.revision)
	}
	return flags
}

// optionName returns the name that a flag's value gives itself, or "".
func optionName(value expression) string {
	switch e := value.Expr.(type) {
	case *ast.CallExpr:
		if strings.Contains(types.ExprString(e.Fun), "Named") {
			return value.part(e.Args[0]).word()
		}
	case *ast.UnaryExpr:
		// The type of this one has the name in a method.
		if strings.HasSuffix(types.ExprString(e.X), ".DefaultAddressPools") {
			return "default-address-pools"
		}
	case *ast.Ident:
		return optionName(value.assigned(e.Name))
	}
	return ""
}
