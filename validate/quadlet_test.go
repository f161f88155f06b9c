package validate_test

import (
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

const (
	appImage    = "Image=quay.io/example/app\n"
	atBoot      = "\n[Install]\nWantedBy=multi-user.target\n"
	atLogin     = "\n[Install]\nWantedBy=default.target\n"
	coreLingers = "\n-- /var/lib/systemd/linger/core --\n"
)

func quadletFile(name, text string) string {
	return "\n-- /etc/containers/systemd/" + name + " --\n" + text + "\n"
}

func appContainer(lines string) string {
	return quadletFile("app.container", "[Container]\n"+appImage+lines+atBoot)
}

func TestWhatQuadletRefuses(t *testing.T) {
	const missing, bad, unknown = "error file/missing-setting: ", "error file/bad-value: ", "error file/unknown-key: "
	checkOnNode(t, []onNode{
		{"a misspelt key", appContainer("Volumes=a:/a"), unknown + `did you mean "Volume"`},
		{"a key like no other", appContainer("Privileged=true"), unknown + "PodmanArgs="},
		{"a key of [Service]", appContainer("Restart=always"), unknown + "[Service]"},
		{"a bare variable", appContainer("LOG_LEVEL=debug"), unknown + "put Environment= before it"},
		{"a key in a drop-in", appContainer("") + quadletFile("container.d/a.conf", "[Container]\nColour=blue"), unknown + "Colour"},
		{"a key below a ; comment", appContainer("; why\nColour=blue"), unknown + "Colour"},
		{"a misspelt Image=", quadletFile("a.container", "[Container]\nImgae=a"), unknown + `did you mean "Image"`},
		{"a section in lower case", quadletFile("a.container", "[container]\n"+appImage), unknown + "has no Image="},
		{"Image= in [Service]", quadletFile("a.container", "[Container]\n[Service]\n"+appImage), unknown + "has no Image="},
		{"an empty file", "\n-- /etc/containers/systemd/a.container --\n", missing + "Image="},
		{"a file in a subfolder", quadletFile("shop/a.kube", "[Kube]\nNetwork=host"), missing + "Yaml="},
		{"a build with no tag", quadletFile("a.build", "[Build]\nFile=/srv/Containerfile"), missing + "ImageTag="},
		{"an Image= that a drop-in clears", appContainer("") + quadletFile("app.container.d/a.conf", "[Container]\nImage="), missing + "Image="},
		{"a type in a drop-in", appContainer("") + quadletFile("app.container.d/a.conf", "[Service]\nType=simple"), bad + "simple"},
		{"a pod by its name", appContainer("Pod=web"), bad + "the .pod file"},
		{"an absent network", appContainer("Network=back.network"), bad + "no config delivers"},
		{"a misspelt volume", appContainer("Volume=dat.volume:/a") + quadletFile("data.volume", "[Volume]"), bad + `did you mean "data.volume"`},
		{"an absent dependency", appContainer("[Unit]\nAfter=db.container"), "warning file/bad-value: podman 5.5 and later"},
		{"a refused network, once", appContainer("Network=a.network") + quadletFile("a.network", "[Network]\nGateway=10.0.0.1"), missing + "Subnet="},
		{"a mount in Volume='s form", appContainer("Mount=/a:/b"), bad + "source="},
		{"a stray line", appContainer("stray"), "error file/syntax: nor from any other in its folder"},
		{"a second ExecStart=", appContainer("[Service]\nExecStart=/usr/bin/true"), bad + "more than one"},
		{"a space in the name", quadletFile("a.container", "[Container]\nServiceName=my app\n"+appImage), bad + "not a valid unit name"},
	})
}

func TestWhatQuadletDropsInSilence(t *testing.T) {
	const bad = "warning file/bad-value: "
	checkOnNode(t, []onNode{
		{"a value with a space", appContainer("Environment=SCOPE=openid email"), bad + "a space ends the value"},
		{"an unknown escape", appContainer(`Label=rule=a\.b`), bad + "drops the whole line"},
		{"an empty word", appContainer(`Exec=serve --prefix "" --port 80`), bad + "empty word"},
		{"a boolean", appContainer("ReadOnly=ture"), bad + "false"},
		{"an owner's name", quadletFile("a.volume", "[Volume]\nUser=app"), bad + "takes it for 0"},
		{"Compose's policy", appContainer("[Service]\nRestart=unless-stopped"), bad + "Restart="},
		{"a short name", quadletFile("a.container", "[Container]\nImage=nginx\nAutoUpdate=registry"), bad + "fully qualified"},
		{"a misspelt directive", appContainer("[Service]\nRestrat=always"), `warning file/unknown-key: did you mean "Restart"`},
		{"a swallowed key", appContainer("Exec=serve \\\nNetwork=host"), "warning file/syntax: stray backslash"},
		{"options run together", appContainer("PodmanArgs=--hostname=a\\\n  --init"), "warning file/syntax: no space between"},
		{"a drop-in for nothing", appContainer("") + quadletFile("pap.container.d/a.conf", "[Container]"), "warning file/never-read: app.container"},
		{"two of one name", appContainer("") + quadletFile("old/app.container", "[Container]\n"+appImage), "warning file/never-read: first file"},
		{"two of one service", appContainer("") + quadletFile("app.kube", "[Kube]\nYaml=/etc/a.yaml\n-- /etc/a.yaml --"), "warning file/never-read: app.service"},
	})
}

func TestQuadletsThatWork(t *testing.T) {
	checkOnNode(t, []onNode{
		{"quoted values", appContainer(`Pod="a.pod"`) + quadletFile("a.pod", "[Pod]"), ""},
		{"space after a backslash", appContainer("Exec=a \\ \n\n# why\n  b"), ""},
		{"an image from a drop-in", quadletFile("my-a.container", "[Container]") + quadletFile("my-.container.d/a.conf", "[Container]\n"+appImage), ""},
		{"a shell's syntax", appContainer(`Exec=sh -c "a > /b; echo $HOME && c"` + "\nHealthCmd=pg_isready -U $USER || exit 1"), ""},
		{"escapes", appContainer(`Environment="A=\"b c\"" D=e\\f G=it\'s`), ""},
		{"variables that are passed on", appContainer("Environment=A=1 HTTP_PROXY"), ""},
		{"a file that a script writes", appContainer("Network=a.network") +
			enabledService("make", "", "Type=oneshot\nExecStart=/usr/bin/cp /etc/hosts /etc/containers/systemd/a.network"), ""},
		{"a unit that needs one", appContainer("ServiceName=site") + enabledService("b", "Requires=site.service", "ExecStart=/usr/bin/sync"), ""},
		{"the network is awaited", appContainer("") + enabledService("b", "After=network-online.target", "ExecStart=/usr/bin/sync"), ""},
		{"a pod starts its containers", quadletFile("a.pod", "[Pod]"+atBoot) +
			quadletFile("a.container", "[Container]\nPod=a.pod\n"+appImage+"[Service]\nRestart=always"), ""},
	})
}

func TestQuadletByVersion(t *testing.T) {
	const old, middle, recent = "--openshift 4.16", "--openshift 4.19", "--openshift 4.22"
	dependent := appContainer("[Unit]\nAfter=a.volume") + quadletFile("a.volume", "[Volume]")
	dropIn := appContainer("") + quadletFile("app.container.d/a.conf", "[Container]\nUser=1")
	checkOnNode(t, []onNode{
		{"a key too new", middle + appContainer("Memory=1g"), "error file/unknown-key: podman 5.5"},
		{"a key too new for the first release", "--openshift 4.19..4.22" + appContainer("Memory=1g"), "error file/unknown-key: 4.19 to 4.21"},
		{"a key in time", recent + appContainer("Memory=1g"), ""},
		{"a kind too new", old + quadletFile("a.pod", "[Pod]"), "error file/unknown-key: podman 5.0"},
		{"a ; comment", old + appContainer("; why"), "error file/syntax: write #"},
		{"a ; comment in a range", "--openshift 4.16..4.22" + appContainer("; why"), "error file/syntax: 4.16 to 4.18"},
		{"a ; comment in time", middle + appContainer("; why"), ""},
		{"a drop-in too early", old + dropIn, "warning file/never-read: podman 5.0"},
		{"a drop-in in time", middle + dropIn, ""},
		{"a file as a dependency", middle + dependent, "warning file/bad-value: write a-volume.service"},
		{"a file as a dependency in time", recent + dependent, ""},
		{"a closing quote", middle + appContainer(`HealthCmd=test -f "/a b"`), "warning file/bad-value: strips this quote"},
		{"a closing quote with no version", appContainer(`HealthCmd=test -f "/a b"`), ""},
	})
}

func TestRulesOnUnitsReachQuadlets(t *testing.T) {
	const fcos = "--os fcos"
	checkOnNode(t, []onNode{
		{"a specifier", appContainer("Environment=URL=http://a/b%20c"), "error unit/unknown-specifier: %2"},
		{"the container's variable", appContainer("Environment=PORT=80\nExec=serve --port=${PORT}"), "warning exec/unset-variable: [Service]"},
		{"a program", fcos + appContainer("[Service]\nExecStartPre=/usr/bin/mkdirr /var/a"), "warning node/missing-program: mkdir"},
		{"a file's name for its service's", fcos + appContainer("[Unit]\nRequires=data.service\nAfter=data.service") +
			quadletFile("data.volume", "[Volume]"), "error node/missing-requirement: data-volume.service"},
		{"a cycle", fcos + appContainer("[Unit]\nBefore=network-online.target"), "error node/ordering-cycle: app.service"},
		{"a misspelt target", fcos + quadletFile("a.container", "[Container]\n"+appImage+"[Install]\nWantedBy=multiuser.target"),
			"warning node/never-started: multi-user.target"},
	})
}

func TestAFindingInAGeneratedCommandIsAtTheUsersKey(t *testing.T) {
	findings := ruletest.Check(t, "\n-- units/web.container --\n[Container]\n"+appImage+
		"-- units/web.container.d/a.conf --\n[Container]\nLabel=a=b \"since=x date +%s\"\n")
	if len(findings) != 1 {
		t.Fatalf("got %+v", findings)
	}
	if f := findings[0]; f.File != "units/web.container.d/a.conf" || f.Line != 2 || f.Column != 26 {
		t.Errorf("got %s at %s:%d:%d", f.Rule, f.File, f.Line, f.Column)
	}
}

func TestUsersManagers(t *testing.T) {
	const fcos = "--os fcos"
	own := func(lines string) string {
		return fcos + coreLingers + quadletFile("users/1000/app.container", "[Container]\n"+appImage+lines)
	}
	checkOnNode(t, []onNode{
		{"a sound one", own("[Unit]\nRequires=podman.socket" + atLogin), ""},
		{"an ordering that does nothing", own("[Unit]\nWants=network-online.target\nAfter=network-online.target" + atLogin), ""},
		{"a target of the system", own("[Unit]\nRequires=network-online.target" + atLogin), "error node/missing-requirement: of the system"},
		{"a service of the system", own("[Unit]\nRequires=b.service"+atLogin) + enabledService("b", "", "ExecStart=/usr/bin/sync"),
			"error node/missing-requirement: of the system"},
		{"the system does not see the user's", own(atLogin) + enabledService("b", "Requires=app.service", "ExecStart=/usr/bin/sync"),
			"warning node/missing-requirement: app.service"},
		{"only the system's target", own(atBoot), "warning file/no-effect: default.target"},
		{"both targets", own(atBoot + atLogin), ""},
		{"the system's network", own("Network=a.network"+atLogin) + quadletFile("a.network", "[Network]"), "error file/bad-value: a.network"},
		{"every user's network", own("Network=a.network"+atLogin) + quadletFile("users/a.network", "[Network]"), ""},
		{"the user's home", own("[Service]\nEnvironmentFile=%h/app.env" + atLogin), "warning node/missing-environment-file: /var/home/core/app.env"},
		{"a script lets the user linger", fcos + quadletFile("users/1000/app.container", "[Container]\n"+appImage+atLogin) +
			enabledService("linger", "", "Type=oneshot\nExecStart=/usr/bin/loginctl enable-linger core"), ""},
	})
}
