package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

func quadletOf(name, lines string) string {
	return "\n-- " + name + " --\n" + strings.ReplaceAll(lines, " | ", "\n") + "\n"
}

func containerWith(lines string) string {
	if !strings.HasPrefix(lines, "Image=") {
		lines = "Image=quay.io/example/app | " + lines
	}
	return quadletOf("app.container", "[Container] | "+lines)
}

// Each row is a mistake, words of its finding, and what was meant.
func TestValuesOfAContainer(t *testing.T) {
	const refused, misread = "error exec/container-value: ", "warning exec/container-value: "
	var cases []onNode
	for _, c := range []struct{ bad, want, good string }{
		{"UserNS=auto:uidmapping=1:15:gidmapping=1:15", refused + "commas", "UserNS=auto:uidmapping=1:15,gidmapping=1:@15:2,size=9"},
		{"UserNS=keep-id,uid=1000", refused + "a colon after keep-id", "UserNS=keep-id:uid=1000,gid=1000"},
		{"UserNS=keep-id:uid=1:gid=1", refused + "commas", "UserNS=keep-id"},
		{"UserNS=keepid", refused + "keep-id", "UserNS=host"},
		{"UserNS=auto | UIDMap=0:1:1", refused + "conflicts", "UIDMap=0:1:1"},
		{"UIDMap=1000:1:1 | UIDMap=1:5000:65536", refused + "1000 of the container", "UIDMap=+1000:@1:1 | UIDMap=1:5000:65536"},
		{"GIDMap=0:10:5 GIDMap=5:12:5", refused + "second GIDMap=", "GIDMap=0:10:5 5:15:5"},
		{"GIDMap=0:10:5 5:12:5", refused + "12 of the host", "GIDMap=0:10"},
		{"Mount=type=bind,source=/srv/a,destination=/a:Z", misread + "relabel=private", "Mount=type=bind,source=/srv/a,destination=/a:b"},
		{"Mount=type=bind,src=/srv/a,dst=/a,relabel=Z", refused + "private", "Mount=type=bind,src=/srv/a,dst=/a,relabel=shared"},
		{"Volume=data:/a,ro,z", misread + "a colon", "Volume=data:/a:ro,z"},
		{"Volume=data:/a # state", misread + "line of its own", "Volume=data:/a#b"},
		{`Volume="data:/a"`, misread + "quotes", `PublishPort="80:80"`},
		{"PublishPort=80:80 # web", refused + "line of its own", "HealthCmd=true # always"},
		{"HealthCmd='curl -f localhost'", misread + "quotes", "HealthCmd=curl -f 'localhost'"},
		{`HealthCmd=["CMD" "true"]`, misread + "JSON", `HealthCmd=["CMD", "true"]`},
		{"HealthCmd=true | HealthRetries=0", refused + "1 or more", "HealthCmd=[ -f /ready ] | HealthRetries=1"},
		{"HealthOnFailure=reboot", refused + "restart", "HealthOnFailure=kill"},
		{"Network=Network=pasta:--map-gw", refused + "second Network=", "Network=pasta:--map-gw"},
		{"Exec=Exec=serve", "warning file/bad-value: repeats", "Exec=serve Exec=a"},
		{"Environment=Environment=A=b", "warning file/bad-value: repeats", "Environment=Environment=Production"},
		{"Environment=MODE: edge", misread + "colon", "Environment=MODE=a:b"},
		{"AddCapability=NET_ADMN", misread + "CAP_NET_ADMIN", "AddCapability=net_admin,CAP_NET_RAW | DropCapability=ALL"},
		{"AddCapability=CAP_CHOWN | DropCapability=chown", refused + "both", "DropCapability=chown"},
		{"StopSignal=SIGTRM", refused + "SIGTERM", "StopSignal=SIGRTMIN+3"},
		{"Ulimit=nofile=unlimited", refused + "-1", "Ulimit=memlock=-1:-1"},
		{"Ulimit=nofile=9:1", refused + "soft", "Ulimit=RLIMIT_NOFILE=1:9"},
		{"DNS=192.0.2.1:53", refused + "no port", "DNS=192.0.2.1,2001:db8::1"},
		{"AddHost=192.0.2.1:db", refused + "NAME:ADDRESS", "AddHost=db;cache:2001:db8::1 | AddHost=host:host-gateway"},
		{"AddDevice=/dev/dri:/dev/dri:Z", refused + "rwm", "AddDevice=/dev/dri:/dev/dri:rw nvidia.com/gpu=0:1"},
		{"ExposeHostPort=80:80", refused + "publish", "ExposeHostPort=50-59/udp"},
		{"Secret=db,type=environment", refused + "type=env", "Secret=db,type=env,target=DB"},
		{"Secret=db type=env", refused + "no spaces", "Secret=db,uid=1,mode=0400 other"},
		{"Secret=db,type=env,mode=0400", refused + "mounted", "Secret=source=db,type=mount"},
		{"Sysctl=vm.max_map_count=1", refused + "on the host", `Sysctl="net.ipv4.ping_group_range=0 9" kernel.shmmax=1`},
		{"Tmpfs=/run:uid=1000", refused + "U gives", "Tmpfs=/run:rw,size=1m,mode=1777,U"},
		{"Tmpfs=/run,size=1m", misread + "a colon", "Tmpfs=/run"},
		{"Tmpfs=/run /tmp", misread + "each path", "Tmpfs=/run | Tmpfs=/tmp"},
		{"Timezone=Europe/Berln", refused + "Europe/Berlin", "Timezone=local"},
		{"LogOpt=max-size", refused + "KEY=VALUE", "LogOpt=max-size=1m"},
		{"AutoUpdate=true", misread + "registry", "AutoUpdate=registry"},
		{"Image=localhost/app | AutoUpdate=registry", misread + "write local", "Image=localhost/app | AutoUpdate=local"},
		{"GroupAdd=keep-groups | GroupAdd=video", refused + "beside", "GroupAdd=keep-groups"},
		{"PodmanArgs=--security-opt label=disabled", refused + "label=disable", "PodmanArgs=--security-opt label:disable"},
		{"PodmanArgs=--pid=hosts", refused + "host", "PodmanArgs=--pid=host --ipc=shareable"},
		{"Network=host | Network=web", refused + "beside", "Network=podman | Network=web"},
		{"Network=service:vpn", refused + "container:NAME", "Network=container:vpn"},
		{"Network=web:ip=192.0.2.5/24", refused + "prefix", "Network=web:ip=192.0.2.5,alias=a"},
		{"Network=web | Network=db | IP=192.0.2.5", refused + "NAME:ip=", "Network=web | IP=192.0.2.5"},
		{"Network=host | NetworkAlias=a", refused + "conflicts", "Network=host | DNS=192.0.2.1"},
		{"Network=container:vpn | DNS=192.0.2.1", refused + "conflicts", "Network=none | Sysctl=net.ipv4.ip_forward=1"},
		{"Network=host | Sysctl=net.ipv4.ip_forward=1", refused + "conflicts", "Network=host | Sysctl=kernel.shmmax=1"},
		{"Volume=/srv/a /a", misread + "in place of a colon", "Volume=/srv/a b:/a"},
		{"Volume=state:/a", "warning file/bad-value: state.volume", "Volume=systemd-state:/a"},
		{"Volume=state.volumes:/a", "warning file/bad-value: state.volume", "Volume=state.volume:/a"},
		{"Mount=type=volume,source=/srv/a,target=/a", misread + "type=bind", "Mount=type=volume,source=a,target=/a"},
		{"Memory=512", refused + "512m", "Memory=536870912"},
		{"User=1000 1000", refused + "USER[:GROUP]", "User=1000:1000"},
		{"User=1 | User=2", "warning file/bad-value: set again", "User=1 | User=1"},
		{"EnvironmentFile=~/a.env", "error file/bad-value: %h", "EnvironmentFile=%h/a.env"},
		{`Exec="serve --port 80"`, misread + "one word", `Exec=sh -c "serve --port 80"`},
		{"Label=tier: web", misread + "colon", "Label=tier=a:b"},
		{"Environment=MODE = edge", refused + "no space", "Environment=MODE="},
		{"Pod=app.pod | HostName=a", misread + "on the pod", "Pod=app.pod | HostName=a | PodmanArgs=--uts=private"},
		{"Pod=app.pod | UserNS=keep-id", misread + "on the pod", "Pod=app.pod | User=1000"},
		{"Pod=app.pod | AddHost=a:192.0.2.1", misread + "on the pod", "Pod=app.pod | Network=web | AddHost=a:192.0.2.1"},
	} {
		others := quadletOf("app.pod", "[Pod]") + quadletOf("state.volume", "[Volume] | User=1000")
		cases = append(cases, onNode{c.bad, containerWith(c.bad) + others, c.want}, onNode{c.good, containerWith(c.good) + others, ""})
	}
	checkOnNode(t, cases)
}

func TestValuesOfOtherQuadlets(t *testing.T) {
	const refused, misread = "error exec/container-value: ", "warning exec/container-value: "
	var cases []onNode
	for _, c := range []struct{ kind, bad, want, good string }{
		{"Network", "Subnet=192.0.2.0", refused + "/24", "Subnet=192.0.2.0/24"},
		{"Network", "Subnet=192.0.2.0/24 | Gateway=192.0.3.1", refused + "outside", "Subnet=192.0.2.0/24 | Gateway=192.0.2.1"},
		{"Network", "Subnet=192.0.2.0/24 | IPRange=192.0.3.0/28", refused + "outside", "Subnet=192.0.2.0/24 | IPRange=192.0.2.5-192.0.2.9"},
		{"Network", "Driver=brigde", misread + "bridge", "Driver=wireguard-plugin | Options=any=1"},
		{"Network", "Options=parent=eth0", misread + "driver", "Driver=macvlan | Options=parent=eth0"},
		{"Network", "DisableDNS=true | DNS=192.0.2.1", refused + "conflicts", "DisableDNS=false | DNS=192.0.2.1"},
		{"Network", "NetworkName=my net", refused + "letters", "NetworkName=my-net"},
		{"Volume", "Device=/srv/data", misread + "bind", "Device=/srv/data | Type=none | Options=bind"},
		{"Volume", "Type=nfs | Device=/srv/data", misread + "HOST:/PATH", "Type=nfs | Device=:/srv/data | Options=addr=192.0.2.1"},
		{"Pod", "ExitPolicy=exit", refused + "continue", "ExitPolicy=continue"},
		{"Image", "Image=quay.io/a/b | RetryDelay=5", refused + "unit", "Image=quay.io/a/b | RetryDelay=5s | Policy=newer"},
	} {
		name, header := "app."+strings.ToLower(c.kind), "["+c.kind+"] | "
		cases = append(cases, onNode{c.bad, quadletOf(name, header+c.bad), c.want}, onNode{c.good, quadletOf(name, header+c.good), ""})
	}
	checkOnNode(t, cases)
}

func TestLooseUnitsThatRunTogether(t *testing.T) {
	running := func(stem, unit, lines string) string {
		return quadletOf(stem+".container", fmt.Sprintf("[Unit] | %s | [Container] | Image=quay.io/example/%s | %s", unit, stem, lines))
	}
	needs := func(stem string) string { return "Requires=" + stem + ".service | After=" + stem + ".service" }
	network := quadletOf("lan.network", "[Network] | Subnet=192.0.2.0/24 | Gateway=192.0.2.1")
	const named, addressed = "ContainerName=shop", "Network=lan.network:ip=192.0.2.5"
	checkOnNode(t, []onNode{
		{"one name", running("api", "", named) + running("web", needs("api"), named), "warning node/container-namesake: shop"},
		{"alternatives", running("api", "", named) + running("web", "", named), ""},
		{"a third wants both", running("api", "", named) + running("web", "", named) + running("all", "Wants=api.service web.service", ""),
			"warning node/container-namesake: shop"},
		{"a copy", running("api", "", named) + running("shop", "", named), "warning node/container-namesake: api.service names"},
		{"a variant", running("shop-gpu", "", named) + running("shop", "", named), ""},
		{"one port", running("api", "", "PublishPort=80:80") + running("web", needs("api"), "PublishPort=80:80"), "warning node/port-conflict: 80"},
		{"one address", network + running("api", "", addressed) + running("web", needs("api"), addressed), "warning node/container-address: so does"},
		{"one address in turn", network + running("api", "", addressed) + running("web", "", addressed), ""},
		{"the gateway", network + running("api", "", "Network=lan.network | IP=192.0.2.1"), "warning node/container-address: gateway"},
		{"a cycle", running("api", needs("web"), "") + running("web", needs("api"), ""), "warning node/ordering-cycle: api.service"},
		{"never together", running("api", "After=web.service", "") + running("web", "After=api.service", ""), ""},
		{"itself", running("api", "Requires=api.container", ""), "warning exec/self-dependency: api.service"},
	})
}

func TestSlipsAtHome(t *testing.T) {
	writing := func(name string) string {
		return withSections(`"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["` +
			`ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g"]}]},
"storage": {"files": [{"path": "` + name + `", "mode": 384, "contents": {"source": "data:,text"}}]}`)
	}
	const unread = "warning file/never-read: "
	checkOnNode(t, []onNode{
		{"a letter more", writing("/home/core/.ssh/auhthorized_keys"), unread + ".ssh/authorized_keys"},
		{"another letter", writing("/root/.ssh/authorised_keys"), unread + ".ssh/authorized_keys"},
		{"no dot", writing("/var/roothome/ssh/authorized_keys"), unread + ".ssh/authorized_keys"},
		{"the second file", writing("/root/.ssh/authorized_keys2"), ""},
		{"in no home", writing("/etc/ssh/authorized_keys"), ""},
		{"a pattern's folder", writing("/etc/wiregaurd/wg0.conf"), unread + "/etc/wireguard/wg0.conf"},
		{"outside /etc", writing("/var/lib/iptables/rules.save"), unread + "rules-save"},
		{"an empty key", withSections(`"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": [""]}]}`), "warning ignition/ssh-key: empty"},
		{"a bare dash", "\n-- node.bu --\nvariant: fcos\nversion: 1.5.0\npasswd:\n  users:\n  - name: core\n    ssh_authorized_keys:\n    -\n",
			"warning ignition/ssh-key: empty"},
		{"beside a password", withSections(`"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": [""],
"passwordHash": "$6$saltsalt$` + strings.Repeat("aB3./", 17) + `a"}]}`), ""},
	})
}

func TestTheNetworksOwnAddress(t *testing.T) {
	profile := func(kind, address string) string {
		return quadletOf("/etc/NetworkManager/system-connections/a.nmconnection 0600",
			"[connection] | id=a | type="+kind+" | interface-name=eth0 | [ipv4] | method=manual | address1="+address)
	}
	checkOnNode(t, []onNode{
		{"the first", profile("ethernet", "192.0.2.120/29"), "warning network/bad-value: 192.0.2.120/29 itself"},
		{"a host", profile("ethernet", "192.0.2.120/24"), ""},
		{"point to point", profile("ethernet", "192.0.2.120/31"), ""},
		{"a dummy", profile("dummy", "192.0.2.0/24"), ""},
	})
}

func TestURLsIntoAFolderThatMoved(t *testing.T) {
	merging := func(start string) string {
		return fmt.Sprintf(`
-- fcos/node.ign --
{"ignition": {"version": "3.4.0", "config": {"merge": [{"source": "%[1]s/parts/a.txt"}, {"source": "%[1]s/parts/b.txt"}]}}}
-- fcos/parts/a.txt --
-- fcos/parts/b.txt --
`, start)
	}
	for start, want := range map[string]int{
		"https://raw.githubusercontent.com/example/nodes/main/old": 2,
		"https://gitlab.com/example/group/nodes/-/raw/main/old":    2,
		"https://codeberg.org/example/nodes/raw/branch/main/old":   2,
		"https://gitlab.com/example/nodes/-/raw/main/fcos":         0,
		"https://gitlab.com/example/nodes/-/raw/v1/old":            0,
	} {
		got := 0
		for _, f := range ruletest.Check(t, merging(start)) {
			if f.Rule == "ignition/remote-source" && strings.Contains(f.Hint, `"fcos/parts/`) {
				got++
			}
		}
		if got != want {
			t.Errorf("%s: %d findings, want %d", start, got, want)
		}
	}
}
