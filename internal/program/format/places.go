package format

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
)

// place is a file or a drop-in folder that a program reads.
type place struct {
	format
	// suffixes are the endings of the names that are read. Empty means any.
	suffixes names
	// absent are the operating systems that lack the program.
	absent names
}

const (
	noRHCOS   names = "rhcos"
	noFlatcar names = "flatcar"
	noCoreOS  names = "rhcos fcos"
)

// places maps a file, or a folder with a final slash, to what reads it.
var places = table.Lazy(func() map[string]place {
	unchecked := func(program string) format { return format{program: program} }
	all := map[string]place{
		"/etc/NetworkManager/NetworkManager.conf":     {networkManagerConf(), "", noFlatcar},
		"/etc/NetworkManager/conf.d/":                 {networkManagerConf(), ".conf", noFlatcar},
		"/etc/NetworkManager/dispatcher.d/":           {dispatcherHook(), "", noFlatcar},
		"/etc/NetworkManager/system-connections/":     {keyfile(), "", noFlatcar},
		"/etc/audit/auditd.conf":                      {auditdConf(), "", ""},
		"/etc/audit/rules.d/":                         {auditRules(), ".rules", ""},
		"/etc/binfmt.d/":                              {unchecked("systemd-binfmt"), ".conf", ""},
		"/etc/chrony.conf":                            {chrony(), "", ""},
		"/etc/chrony.d/":                              {chrony(), "", ""},
		"/etc/cni/net.d/":                             {cni(), ".conf .conflist .json .kubeconfig", ""},
		"/etc/containerd/config.toml":                 {containerd(), "", noRHCOS},
		"/etc/containers/containers.conf":             {containersConf(), "", ""},
		"/etc/containers/containers.conf.d/":          {containersConf(), ".conf", ""},
		"/etc/containers/oci/hooks.d/":                {ociHook(), ".json", ""},
		"/etc/containers/policy.json":                 {signaturePolicy(), "", ""},
		"/etc/containers/registries.conf":             {registries(), "", ""},
		"/etc/containers/registries.conf.d/":          {registries(), ".conf", ""},
		"/etc/containers/registries.d/":               {signatureStores(), ".yaml", ""},
		"/etc/containers/storage.conf":                {storageConf(), "", ""},
		"/etc/containers/systemd/":                    {quadlet(), "", ""},
		"/etc/coreos/update.conf":                     {flatcarUpdate(), "", noCoreOS},
		"/etc/crio/crio.conf":                         {crio(), "", ""},
		"/etc/crio/crio.conf.d/":                      {crio(), "", ""},
		"/etc/cron.d/":                                {crontab(), "", ""},
		"/etc/crypttab":                               {crypttab(), "", ""},
		"/etc/environment":                            {assignments("pam_env"), "", ""},
		"/etc/locale.conf":                            {assignments("systemd"), "", ""},
		"/etc/subgid":                                 {subordinateIDs(), "", ""},
		"/etc/subuid":                                 {subordinateIDs(), "", ""},
		"/etc/systemd/zram-generator.conf":            {zramGenerator(), "", ""},
		"/etc/vconsole.conf":                          {assignments("systemd"), "", ""},
		"/etc/crontab":                                {crontab(), "", ""},
		"/etc/docker/daemon.json":                     {dockerDaemon(), "", noRHCOS},
		"/etc/dracut.conf.d/":                         {unchecked("dracut"), ".conf", ""},
		"/etc/environment.d/":                         {unchecked("systemd"), ".conf", ""},
		"/etc/flatcar/update.conf":                    {flatcarUpdate(), "", noCoreOS},
		"/etc/fstab":                                  {fstab(), "", ""},
		"/etc/hostname":                               {hostname(), "", ""},
		"/etc/hosts":                                  {hosts(), "", ""},
		"/etc/issue.d/":                               {unchecked("agetty"), ".issue", ""},
		"/etc/kdump.conf":                             {kdump(), "", ""},
		"/etc/kubernetes/cni/net.d/":                  {cni(), ".conf .conflist .json .kubeconfig", ""},
		"/etc/kubernetes/manifests/":                  {staticPod(), "", ""},
		"/etc/ld.so.conf.d/":                          {unchecked("ldconfig"), ".conf", ""},
		"/etc/logrotate.conf":                         {logrotate(), "", ""},
		"/etc/logrotate.d/":                           {logrotate(), "", ""},
		"/etc/modprobe.d/":                            {modprobe(), ".conf .alias", ""},
		"/etc/modules-load.d/":                        {modulesLoad(), ".conf", ""},
		"/etc/multipath.conf":                         {multipath(), "", ""},
		"/etc/multipath/conf.d/":                      {multipath(), ".conf", ""},
		"/etc/nmstate/":                               {nmstate(), ".yml .conf .applied", noFlatcar},
		"/etc/nmstate/openshift/":                     {nmstate(), ".yml .yaml applied", noFlatcar},
		"/etc/pam.d/":                                 {pam(), "", ""},
		"/etc/rc.d/rc.local":                          {hook("systemd"), "", ""},
		"/etc/selinux/config":                         {selinux(), "", ""},
		"/etc/sysconfig/ip6tables":                    {iptables(), "", ""},
		"/etc/sysconfig/iptables":                     {iptables(), "", ""},
		"/var/lib/ip6tables/rules-save":               {iptables(), "", ""},
		"/var/lib/iptables/rules-save":                {iptables(), "", ""},
		"/etc/polkit-1/rules.d/":                      {polkit(), ".rules", ""},
		"/etc/profile.d/":                             {profile(), ".sh .csh sh.local", ""},
		"/etc/resolv.conf":                            {resolver(), "", ""},
		"/etc/rsyslog.d/":                             {unchecked("rsyslog"), ".conf", ""},
		"/etc/security/limits.conf":                   {limits(), "", ""},
		"/etc/security/limits.d/":                     {limits(), ".conf", ""},
		"/etc/ssh/ssh_config.d/":                      {unchecked("ssh"), ".conf", ""},
		"/etc/ssh/sshd_config":                        {sshd(), "", ""},
		"/etc/ssh/sshd_config.d/":                     {sshd(), ".conf", ""},
		"/etc/sssd/conf.d/":                           {sssd(), ".conf", ""},
		"/etc/sssd/sssd.conf":                         {sssd(), "", ""},
		"/etc/sudoers":                                {sudoers(), "", ""},
		"/etc/sudoers.d/":                             {sudoers(), "", ""},
		"/etc/sysctl.conf":                            {sysctl(), "", ""},
		"/etc/sysctl.d/":                              {sysctl(), ".conf", ""},
		"/etc/systemd/network/":                       {networkd(), ".network .netdev .link .key .psk", ""},
		"/etc/systemd/system-environment-generators/": {hook("systemd"), "", ""},
		"/etc/systemd/system-generators/":             {hook("systemd"), "", ""},
		"/etc/systemd/system-preset/":                 {unchecked("systemd"), ".preset", ""},
		"/etc/sysusers.d/":                            {sysusers(), ".conf", ""},
		"/etc/tmpfiles.d/":                            {tmpfiles(), ".conf", ""},
		"/etc/udev/hwdb.d/":                           {unchecked("systemd-hwdb"), ".hwdb", ""},
		"/etc/udev/rules.d/":                          {udev(), ".rules", ""},
		"/etc/usbguard/rules.conf":                    {usbguard(), "", ""},
		"/etc/usbguard/rules.d/":                      {usbguard(), "", ""},
		"/etc/yum.repos.d/":                           {yumRepo(), ".repo", noFlatcar},
		"/etc/zincati/config.d/":                      {zincati(), ".toml", noFlatcar},
		"/var/lib/kubelet/config.json":                {pullSecret(), "", ""},
	}
	for daemon := range systemdDaemons.all() {
		all["/etc/systemd/"+daemon+".conf"] = place{format: systemdConf(daemon)}
		all["/etc/systemd/"+daemon+".conf.d/"] = place{format: systemdConf(daemon), suffixes: ".conf"}
	}
	return all
})

// locate finds the file's format, and reports whether anything will read it.
func (r *reading) locate() bool {
	folder, name := path.Split(r.Path)
	p, found := places()[r.Path]
	if !found {
		p, found = places()[folder]
	}
	if !found {
		p, found = nestedPlace(folder, name)
	}
	r.format = p.format
	switch {
	case strings.HasPrefix(name, ".") && found:
		return false
	case r.isForeign() || !found && r.isMisplaced(folder, name):
		return false
	case !found:
		r.format = formatByLooks(r.File)
		return true
	}
	return !r.lacksProgram(p.absent) && r.hasSuffix(p.suffixes)
}

// nestedPlace finds the places whose paths have a part that varies.
func nestedPlace(folder, name string) (place, bool) {
	parent := path.Dir(path.Clean(folder)) + "/"
	switch {
	case parent == "/etc/NetworkManager/dispatcher.d/" && hasAnySuffix(folder, "/pre-up.d/ /pre-down.d/ /no-wait.d/"):
		return places()[parent], true
	case parent == "/etc/systemd/network/" && strings.HasSuffix(folder, ".d/"):
		return place{format: networkd(), suffixes: ".conf"}, true
	case strings.HasPrefix(folder, "/etc/crio/crio.conf.d/"):
		return place{format: crio()}, true
	case strings.HasPrefix(folder, "/etc/containers/systemd/") || strings.Contains(folder, "/.config/containers/systemd/"):
		return place{format: quadlet()}, true
	case parent == "/etc/containers/certs.d/" || parent == "/etc/docker/certs.d/":
		return place{format: format{program: "the container runtime"}, suffixes: ".crt .cert .key .toml"}, true
	case folder == "/etc/wireguard/" && strings.HasSuffix(name, ".conf"):
		return place{format: wireGuard()}, true
	case parent == "/etc/containerd/certs.d/" && name == "hosts.toml":
		return place{format: plainTOML("containerd")}, true
	case name == "config.json" && strings.HasSuffix(folder, "/.docker/"), name == "auth.json" && strings.HasSuffix(folder, "/containers/"):
		return place{format: pullSecret()}, true
	case strings.HasSuffix(folder, "/.ssh/authorized_keys.d/"), name == "authorized_keys" && strings.HasSuffix(folder, "/.ssh/"):
		return place{format: authorizedKeys()}, true
	}
	return place{}, false
}

// formatByLooks chooses a format for a file that no known program reads.
func formatByLooks(file File) format {
	var data string
	if file.Text != nil {
		data = strings.TrimPrefix(file.Text.Data, bom)
	}
	switch suffix := path.Ext(file.Path); {
	case hasAnySuffix(file.Path, ".tmpl .template .tpl .j2 .in"):
		return format{}
	case hasAnyPrefix(file.Path, "/opt/openshift/manifests/ /opt/openshift/openshift/"):
		// These are manifests, and are read as a part of the cluster.
		return format{}
	case IsScript(file.Path, data):
		return script()
	case file.Mode&ownerExecutes != 0 && strings.Contains(file.Path, "bin/"):
		return otherProgram()
	case isSSHKey(file.Path, data):
		return sshPrivateKey()
	case isKubeconfig(file.Path, data):
		return kubeconfig()
	case suffix == ".json" || suffix == ".ign":
		return otherData(file.Path, readJSON, false)
	case suffix == ".yaml" || suffix == ".yml":
		return otherData(file.Path, readYAML, true)
	case suffix == ".toml":
		return otherData(file.Path, readTOML, true)
	case names(".conf .cfg .crt .pem .env .rules").has(suffix):
		return otherText()
	}
	return format{}
}
