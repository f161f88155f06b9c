package validate_test

import (
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

// containerFindings returns each finding of an example as "severity rule", and all their words.
func containerFindings(t *testing.T, example string) (found, words string) {
	t.Helper()
	var all []string
	for _, f := range ruletest.Check(t, example) {
		if strings.Contains(f.Rule, "container") || strings.Contains(f.Rule, "volume") || f.Rule == "node/port-conflict" ||
			f.Rule == "node/missing-file" || f.Rule == "exec/stopped-at-once" {
			all = append(all, string(f.Severity)+" "+f.Rule)
			words += f.Message + " | " + f.Hint + "\n"
		}
	}
	return strings.Join(all, ", "), words
}

func containerService(name, lines string) string {
	return "-- " + name + ".service --\n[Install]\nWantedBy=multi-user.target\n[Service]\n" + strings.ReplaceAll(lines, "; ", "\n") + "\n"
}

func TestContainerCommands(t *testing.T) {
	const (
		option    = "error exec/container-option"
		value     = "error exec/container-value"
		arguments = "error exec/container-arguments"
	)
	for _, c := range []struct{ flags, command, want, says string }{
		{"", "podman run --rm -name app x", option, "--name, with two dashes"},
		{"", "podman run --rm--name app x", option, "with a space"},
		{"", "podman --rm run x", option, "come after it"},
		{"", "podman run --link db x", option, "an option of docker"},
		{"", "podman runn x", option, `"run"`},
		{"", "podman run --stop-timeout --rm x", option, "whole number"},
		{"", "podman run --rm --name", option, "no value"},
		{"", "-podman rm --forse app", "warning exec/container-option", "--force"},
		{"--openshift 4.16", "podman run --retry 3 x", option, "4.16"},
		{"--openshift 4.17", "podman run --retry 3 x", "", ""},
		{"", "podman run --retry 3 x", "", ""},
		{"--openshift 4.19", "podman run --wholly-new=1 x", option, "--help"},
		{"--openshift 4.16", "podman quadlet list", option, "4.16"},
		{"--os flatcar", "docker run --replace --name a x", option, "an option of podman"},
		{"--os flatcar", "docker compose -f /etc/a.yml up -d", "", ""},
		{"--os flatcar", "docker build --anything .", "", ""},
		{"", "/opt/bin/podman run --priviledged x", "warning exec/container-option", ""},
		{"", "podman run ${UNSET} x --anything", "", ""},
		{"", "/bin/sh -c 'exec podman run --priviledged x'", option, ""},
		{"", "/bin/sh -c 'podman run --priviledged x || true'", "warning exec/container-option", ""},
		{"", `/bin/sh -c 'podman run $(cat /etc/flags) --anything'`, "", ""},
		{"", "podman import a b c", arguments, "one too many"},
		{"", "podman run --rm --name x", arguments, "no image"},
		{"", "podman run --rm true x", arguments, "--rm=true"},
		{"", "podman run -e A=1 B=hunter2 x", arguments, `of "B" is`},
		{"", "podman run /etc/a:/a x", arguments, "--volume"},
		{"", "podman run https://quay.io/a/b", arguments, "no scheme"},
		{"", "podman run docker://quay.io/a/b", "", ""},
		{"", "podman run --rootfs /var/Root /bin/sh", "", ""},
		{"", "podman pull docker.io/library/team/app", "warning exec/container-arguments", "remove library/"},
		{"", "podman run -p 80:abc x", value, "not a port"},
		{"", "podman run -p localhost:80:80 x", value, "not an IP address"},
		{"", "podman run -p 53/udp:53 x", value, "protocol"},
		{"", "podman run -v data:data x", value, "not absolute"},
		{"", "podman run -v data/a:/a x", value, "neither"},
		{"", "podman run -v data:/a:readonly x", value, "not an option"},
		{"", "podman run -v data:/a:z,Z x", value, "both"},
		{"", "podman run -v a:/a -v b:/a/ x", value, "both"},
		{"", "podman run -v a:/a:O,upperdir=/u,workdir=/w -v /tmp x", "", ""},
		{"", "podman run --mount type=tmpfs,taget=/a x", value, `"target"`},
		{"", "podman run --rm --restart always x", value, "conflicts"},
		{"", "podman run --rm --restart on-failure x", "", ""},
		{"", "podman run --replace x", value, "--name"},
		{"", "podman run --pull allways x", value, `"always"`},
		{"--openshift 4.19", "podman run --memory 512Mi x", value, "512m"},
		{"", "podman run --memory 1.5GiB --memory-swap=-1 x", "", ""},
		{"", "podman run --health-cmd true --health-interval 30 x", value, "unit"},
		{"", "podman run --network host -p 8080:80 x", "warning exec/container-value", "discards"},
		{"", "podman run --network host -p 80:80 x", "info exec/container-value", ""},
		{"", "podman run --env-file -/etc/a.conf x", "error exec/container-environment", "optional"},
	} {
		found, words := containerFindings(t, c.flags+"\n"+containerService("app", "ExecStart="+c.command))
		if found != c.want || !strings.Contains(words, c.says) || strings.Contains(words, "hunter2") {
			t.Errorf("%s %s: got %q, want %q with %q\n%s", c.flags, c.command, found, c.want, c.says, words)
		}
	}
}
