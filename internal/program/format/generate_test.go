package format_test

import (
	"math/rand/v2"
	"os"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
)

// The generators keep to what a check-only mode looks at. What a program finds only as it starts is in the samples.

type dice struct{ *rand.Rand }

// of picks one of the choices, which have a ¦ between them.
func (d dice) of(choices string) string { return pick(d, strings.Split(choices, "¦")) }

// mostly picks a sound choice, and now and then an odd one.
func (d dice) mostly(sound, odd string) string {
	if d.IntN(7) == 0 {
		return d.of(odd)
	}
	return d.of(sound)
}

func pick[T any](d dice, all []T) T { return all[d.IntN(len(all))] }

// tableKey is a key from a generated table, so that the real program checks the table too.
type tableKey struct{ section, name, kind string }

func (d dice) keyFrom(file string, fits func(table.Row) bool) tableKey {
	var keys []tableKey
	for row := range table.Rows(string(table.Must(os.ReadFile(file)))) {
		for _, name := range row.List("keys") {
			if fits(row) {
				keys = append(keys, tableKey{row.Get("section"), name, row.Get("type")})
			}
		}
	}
	return pick(d, keys)
}

// valueOf writes a value for a type of a key table, or else one of another type. JSON and TOML both take it.
func (d dice) valueOf(kind, text string) string {
	values := map[string]string{"bool": "true", "int": "2", "string": `"` + text + `"`, "strings": `["` + text + `"]`}
	if values[kind] == "" || d.IntN(4) == 0 {
		kind = d.of("bool¦int¦string¦strings")
	}
	return values[kind]
}

func containerdFile(d dice) string {
	isPlain := func(row table.Row) bool {
		return table.Words("bool int string strings").Has(row.Get("type")) && row.Get("containerd") == ""
	}
	text := "version = " + d.mostly("2", `"2"¦9¦2.5`) + "\n"
	switch d.IntN(4) {
	case 0:
		name := d.of("cri¦io.containerd.grpc.v1.cri¦io.containerd.snapshotter.v1.zfs¦grpc.v1.cri¦io.containerd.cri")
		return d.of(text+"¦") + d.of("disabled¦required") + `_plugins = ["` + name + "\"]\n"
	case 1:
		return text + d.of(`[plugins.cri]¦[plugins.io.containerd.grpc.v1.cri]¦[plugins."io.containerd.grpc.v1.cri"]¦[plugin.cri]`) + "\n" +
			d.mostly(`sandbox_image = "a"¦no_such_key = 1`, "sandbox_image = a¦sandbox_image: 1¦a = 1\na = 2") + "\n"
	case 2:
		key := d.keyFrom("containers/keys/containerd.tsv", func(row table.Row) bool {
			return isPlain(row) && row.Get("section") != "" && row.Get("section") != "debug"
		})
		return text + "[" + strings.ReplaceAll(key.section+"]\n"+key.name, "*", "a") + " = " + d.valueOf(key.kind, "5s") + "\n"
	}
	key := d.keyFrom("containers/keys/containerd-plugins.tsv", func(row table.Row) bool {
		return strings.HasPrefix(row.Get("section"), "io/containerd/grpc/v1/cri") && (isPlain(row) || row.Get("containerd") == "..1.7") &&
			row.Get("type") != "map"
	})
	// These pass the decoder, and keep the plugin from loading.
	if table.Words("systemd_cgroup no_pivot runtime_engine runtime_root default_runtime_name stats_collect_period").Has(key.name) {
		return text
	}
	section := strings.Replace(key.section, "io/containerd/grpc/v1/cri", `plugins."io.containerd.grpc.v1.cri"`, 1)
	return text + "[" + strings.ReplaceAll(section+"]\n"+key.name, "*", "a") + " = " + d.valueOf(key.kind, "5s") + "\n"
}

func dockerFile(d dice) string {
	// The stock unit gives the first three, and the others take only some strings or need another key.
	const special = "hosts containerd selinux-enabled bip bip6 fixed-cidr fixed-cidr-v6 dns host-gateway-ips log-level log-format labels " +
		"default-ipc-mode default-cgroupns-mode default-runtime exec-opts registry-mirrors node-generic-resources userland-proxy-path " +
		"tls tlsverify rootless userns-remap cpu-rt-period cpu-rt-runtime"
	switch d.IntN(4) {
	case 0, 1:
		key := d.keyFrom("containers/keys/docker.tsv", func(row table.Row) bool {
			return row.Get("section") == "" && table.Words("bool int string strings").Has(row.Get("type"))
		})
		if !table.Words(special).Has(key.name) {
			return `{"` + d.mostly(key.name, key.name+"x¦"+strings.ToUpper(key.name)) + `": ` + d.valueOf(key.kind, "a") + "}\n"
		}
	case 2:
		return "{" + d.of(`"registry-mirror": ["a"]¦"storage-opt": 1¦"http-proxy": "a"¦"extra": {}¦"extra": {"debug": true}¦"extra": {"a": 1}¦`+
			`"proxies": {"no-proxy": "a"}¦"proxies": {"noProxy": "a"}¦"proxies": {"no-proxy": 1}¦"features": {"a": true}¦"features": {"a": "true"}¦`+
			`"builder": {"gc": {"enabled": true}}¦"builder": {"gc": {"enabled": "true"}}¦"builder": {"a": 1}¦"log-opts": {"max-file": 3}¦`+
			`"default-ulimits": {"nofile": {"Name": "nofile", "Hard": 9, "Soft": 9}}¦"default-ulimits": {"nofile": {"hard": "9"}}¦`+
			`"runtimes": {"a": {"path": "/a"}}¦"runtimes": {"a": "/a"}¦"runtimes": []¦"debug": null¦"debug": true,¦"resolv-conf": "/a"`) + "}\n"
	}
	return "{" + d.of(
		`"dns": ["`+d.of("192.0.2.1¦2001:db8::1¦a.example¦192.0.2.1:53")+`"]¦`+
			`"ip": "`+d.of("192.0.2.1¦192.0.2.0/24¦localhost")+`"¦`+
			`"labels": ["`+d.of("a=b¦a=¦a¦com.docker.a=b")+`"]¦`+
			`"log-level": "`+d.of("warn¦WARN¦warning¦trace¦verbose")+`"¦`+
			`"log-format": "`+d.of("json¦JSON¦text")+`"¦`+
			`"mtu": `+d.of("0¦-1¦1450¦1.5")+`¦`+
			`"default-shm-size": `+d.of(`"64M"¦"1GiB"¦"64"¦64¦"big"¦"1.5 g"¦"1Mi"`)+`¦`+
			`"default-ipc-mode": "`+d.of("private¦shareable¦host")+`"¦`+
			`"default-cgroupns-mode": "`+d.of("private¦host¦shared")+`"¦`+
			`"dns-search": ["`+d.of("a.example¦.¦a.example b.example¦1.2")+`"]¦`+
			`"default-address-pools": [{"base": "192.0.2.0/24", "size": `+d.of(`27¦"27"`)+`}]`) + "}\n"
}

func udevFile(d dice) string {
	match := func() string {
		key := d.mostly("KERNEL¦SUBSYSTEM¦DRIVERS¦ATTR{size}¦ATTRS{vendor}¦ENV{A}¦TEST¦TEST{0644}¦RESULT¦NAME",
			"kernel¦BUS¦KERNEL{a}¦ATTR¦ATTR{}¦ATTR(a)¦ENV¦CONST{os}¦TEST{rw}¦ATTR{$a}¦MODE¦GOTO¦ATTR {a}")
		return key + d.mostly("==¦==¦!=¦ == ", "=¦-=¦===¦=~¦") + d.mostly(`"a"¦"b"¦"a|b"¦"a*"¦"b?"¦"a\"b"¦e"a\n"`, `a¦'a'¦"a¦e"\q"¦“a”`)
	}
	text := d.mostly(`/bin/a¦/bin/a %k¦/bin/a $kernel$$¦$env{A}¦%c{2+}¦%s{a}%%`, `¦$A¦100%¦$env¦%c{a}¦$attr{a¦%E{}`)
	assignment := d.of(d.mostly("RUN¦RUN{program}¦SYMLINK¦ENV{B}¦TAG¦PROGRAM¦IMPORT{program}¦IMPORT{db}¦SECLABEL{selinux}",
		"NAME¦ATTR{a}¦SYSCTL{a}¦OWNER¦RUN{fail}¦IMPORT¦IMPORT{command}¦ENV{DEVNAME}¦SECLABEL") + d.mostly("=¦+=", ":=¦-=") + `"` + text + `"¦` +
		`MODE` + d.mostly("=¦:=", "+=¦-=") + `"0660"¦` +
		d.of("RUN¦IMPORT") + `{builtin}="` + d.mostly("kmod load a¦path_id¦net", "modprobe a") + `"¦` +
		`OPTIONS+="` + d.mostly("watch¦link_priority=-5¦static_node=a¦log_level=debug", "last_rule¦link_priority=a¦watch,db_persist¦log_level=a") + `"¦` +
		`GOTO="` + d.mostly("end", "start¦other") + `"`)
	separator := func() string { return d.mostly(", ¦,¦ ¦, \\\n  ¦, \\\n# a\n", ",\n¦, \\ \n¦; ¦, \\\n\n") }
	return "LABEL=\"start\"\n" + match() + separator() + d.of("¦"+match()+", ") + assignment + d.mostly("¦,", " # a") + "\nLABEL=\"end\"\n"
}

func multipathFile(d dice) string {
	const words = "yes¦no¦1¦0¦off¦on¦queue¦fail¦manual¦infinity¦multibus¦uniform¦once¦never¦smart¦max¦a/b¦true"
	key := d.keyFrom("system/keys/multipath.tsv", func(row table.Row) bool {
		return !table.Words("obsolete device multipath protocol protocol_type mode uid gid uid_attrs flush_on_last_del").Has(row.Get("type"))
	})
	// The first is newer than the multipath that is asked, the second has a least value, and the others name the section.
	if table.Words("purge_disconnected uxsock_timeout wwid vendor product revision product_blacklist prio path_checker").Has(key.name) &&
		key.kind != "regexp" {
		key = tableKey{"defaults", "user_friendly_names", "yes_no"}
	}
	value := d.mostly("1", words)
	switch key.kind {
	case "regexp":
		value = d.of(`"^sd[a-z]"¦".*"¦"*"¦"(a"¦"[a"¦"a|*"¦"!^a"¦"a\"¦"a)"¦"^*"¦"a{2}"¦"[z-a]"¦"\d+"¦a`)
	case "arguments_0", "arguments_1":
		value = d.of(`"0"¦"1 a"¦"2 a"¦"a 0"¦"a"¦a 0¦"a 1 b"`)
	case "pgpolicy", "rr_weight", "log_checker_err", "auto_resize", "reservation_key":
		value = d.of(words + "¦file¦0x12")
	case "polling_interval":
		// multipath 0.11 loops for ever after an invalid one.
		return "defaults {\npolling_interval 5\n}\n"
	case "max_retries", "uint":
		value = d.of("5¦3¦a")
	}
	if strings.HasPrefix(key.kind, "int") || key.kind == "undef_off_zero" {
		value = d.mostly("1¦2", "a¦1s¦off")
	}
	line := d.mostly(key.name+" "+value+"¦"+key.name+"\t"+value+" # a",
		key.name+"¦"+key.name+"s 1¦"+key.name+"=1¦"+key.name+" "+value+" a¦"+key.name+" "+value+"\n"+key.name+" "+value) + "\n"
	sections := strings.Split(key.section, ".")
	needs := map[string]string{"devices.device": "vendor a\nproduct b\n", "multipaths.multipath": "wwid a\n", "overrides.protocol": "type scsi:fcp\n"}
	if key.section != "overrides.protocol" {
		line += d.mostly(needs[key.section], "")
	} else {
		line += needs[key.section]
	}
	return strings.Join(sections, " {\n") + d.mostly(" {\n¦{\n", "\n{\n") + line + strings.Repeat("}\n", len(sections)-1) + d.mostly("}\n", "¦}\n}\n")
}

func tmpfilesFile(d dice) string {
	line := func() string {
		kind := d.of("d¦D¦e¦f¦f+¦w¦w+¦L¦L+¦C¦p¦c¦r¦R¦x¦z¦Z¦h¦t¦a+¦f~")
		arguments := map[byte]string{
			'f': "YQ==¦YQ==¦-¦a b¦%m¦100%¦%z¦a\\n¦a\\q", 'w': "1¦a b¦-¦%%", 'L': "/a¦../a¦-¦%t/a¦%i", 'C': "/etc/group¦/etc/group¦none", 'c': "1:3¦1:3¦1¦a:b",
			'h': "+C¦=¦+Z¦+", 't': "user.a=b¦user.a=b¦a", 'a': "u:root:rwx¦d:g:root:r-x,o::-¦root:rwx¦u:root:all",
		}[kind[0]]
		columns := []string{
			d.mostly(kind, "dir¦l¦"+kind+"!¦"+kind+"-¦"+kind+"--¦"+kind+"*"),
			d.mostly(`/tmp/a¦/tmp/b¦"/tmp/a b"¦%t/a¦/tmp/%H¦/tmp/a\x20b`, `tmp/a¦/tmp/%i¦"/tmp/a¦/tmp/\q¦%H/a¦~/a`),
			d.mostly("-¦0755¦644¦~0700¦:0700", "0999¦rwx¦17777¦root"),
			d.mostly("-¦root¦1000¦:root", "root:root¦0755¦/a"),
			d.mostly("-¦root¦1000", "#¦65535"),
			d.mostly("-¦-¦10d¦~1h¦bm:1w¦0", "weekly¦x:1d¦:1d¦1d:"),
			d.of(arguments),
		}
		if arguments == "" {
			columns[6] = d.mostly("¦-", "a¦# a")
		}
		// A copy whose source is missing is passed over before its other columns are read.
		if d.IntN(5) == 0 && kind != "C" {
			columns = columns[:1+d.IntN(6)]
		}
		return strings.Join(columns, d.of(" ¦\t¦  ")) + "\n"
	}
	return line() + d.mostly("", line())
}

func sysusersFile(d dice) string {
	line := func() string {
		name := d.mostly("app¦app¦_a-b¦App9¦"+strings.Repeat("a", 31), "9a¦a.b¦a$¦-¦-a¦a%z¦"+strings.Repeat("a", 32))
		switch d.IntN(6) {
		case 0:
			return "g " + name + d.mostly("¦ -¦ 870¦ /etc¦ - - -", ` a¦ 870:870¦ 870 "A"¦ 65535`) + "\n"
		case 1:
			return "m " + name + d.mostly(" root¦ other", "¦ a,b¦ a b¦ 870") + "\n"
		case 2:
			return "r " + d.mostly("-", "app") + d.mostly(" 500-900¦ 700", "¦ 900-500¦ 500-¦ a") + "\n"
		}
		columns := []string{
			d.mostly("u¦u¦u!", "U¦user¦u+"), name,
			d.mostly("-¦870¦870:0¦-:root¦/etc", `"An app"¦0870¦870:¦:870¦870:a.b¦-1`),
			d.mostly(`-¦"An app"¦'An app'¦App¦"On %H"`, `An app¦"a:b"¦"An app¦"100%z"`),
			d.mostly("-¦/var/lib/app¦/var//app/", "app¦/var/../app¦/a:b"),
			d.mostly("-¦/sbin/nologin", "nologin¦/bin/sh a"),
		}
		return strings.Join(columns[:2+d.IntN(5)], " ") + "\n"
	}
	return line() + d.mostly("", line())
}
