package quadlet

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
)

const podIDFile = "--pod-id-file=%t/%N.pod-id"

// pod puts a container into the pod that Pod= names.
func (c *command) pod() {
	name := c.get("Pod")
	if name.Value == "" {
		return
	}
	if kindOfName(name.Value) != "Pod" {
		c.refuse(name.Span(), "Pod= names "+say.Quote(name.Value)+" and not a Quadlet file", "write the name of the .pod file")
		return
	}
	pod := c.require(name, "BindsTo")
	if c.writes(refersByName) {
		c.option("--pod", name.with(pod.resourceFor(name)))
	} else {
		c.fixed("--pod-id-file", "%t/"+pod.serviceName+".pod-id")
	}
	isSkipped := strings.HasSuffix(c.stem(), "@") && c.writes(podsSkipTemplates)
	if c.isTrue("StartWithPod", true) && !isSkipped && !c.refused {
		pod.members = append(pod.members, c.serviceFile())
	}
}

func (u *unit) convertPod() {
	for _, member := range u.members {
		u.service.add("Unit", "Wants", own(member))
		u.service.add("Unit", "Before", own(member))
	}
	u.service.setDefault("SyslogIdentifier", "%N")
	timeout := own("--time=10")
	if given := u.get("StopTimeout"); given.isSet() {
		timeout = prefixed("--time=", given.Word)
	}
	if name := u.resource.Value; u.writes(refersByName) {
		u.podman("pod", "start", name).into("ExecStart")
		u.podman("pod", "stop", "--ignore").word(timeout).fixed(name).into("ExecStop")
		u.podman("pod", "rm", "--ignore", "--force", name).into("ExecStopPost")
	} else {
		u.podman("pod", "start", podIDFile).into("ExecStart")
		u.podman("pod", "stop", podIDFile, "--ignore").word(timeout).into("ExecStop")
		u.podman("pod", "rm", podIDFile, "--ignore", "--force").into("ExecStopPost")
	}
	u.createPod().into("ExecStartPre")

	const environment = "PODMAN_SYSTEMD_UNIT=%n"
	if u.writes(keepsPodEnvironment) {
		u.service.add("Service", "Environment", own(environment))
	} else {
		u.service.set("Environment", environment)
	}
	u.service.set("Type", "forking")
	u.service.set("PIDFile", "%t/%N.pid")
	if u.writes(keepsPodRestart) {
		u.service.setDefault("Restart", "on-failure")
	} else {
		u.service.set("Restart", "on-failure")
	}
}

func (u *unit) createPod() *command {
	c := u.podman("pod", "create", "--infra-conmon-pidfile=%t/%N.pid")
	switch policy := u.get("ExitPolicy"); {
	case !u.writes(refersByName):
		c.fixed(podIDFile, "--exit-policy=stop", "--replace")
	case policy.isSet():
		c.fixed("--replace").option("--exit-policy", policy)
	default:
		c.fixed("--replace", "--exit-policy", "stop")
	}
	c.userNamespace()
	c.publishedPorts()
	c.plain(eachPair)
	c.networks()
	c.plain(lastValue, eachValue)
	c.volumes()
	return c.fixed("--infra-name", u.resource.Value+"-infra", "--name").word(u.resource).podmanArgs()
}
