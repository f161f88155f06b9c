package container

import (
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/testkit/faulttest"
	"github.com/bootvet/bootvet/internal/text/source"
)

// FuzzCommand takes one text as a command line, as a Compose file and as a file for --env-file.
func FuzzCommand(f *testing.F) {
	for _, seed := range []string{
		"podman run --rm -itp 127.0.0.1:80-81:80-81/udp --name=a -v /a/b:/c:ro,Z --mount type=bind,src=/d,dst=/e quay.io/a/b:1 /a/b",
		"podman run --network n:ip=10.0.0.2,mac=02:00:00:00:00:01 --dns 1.1.1.1 --add-host a:1.1.1.1 --pod new:p --tz UTC a",
		"podman create --userns auto:size=1 --uidmap 0:1:2 --ulimit nofile=1:2 --secret a,type=env --tmpfs /t:rw --memory 1g a",
		"podman run --security-opt label=disable --sysctl net.a=1 --device /dev/a:/dev/b:r --cap-add all --stop-signal RTMIN+3 a",
		`podman run --entrypoint ["a"] --health-cmd a --restart on-failure:3 -e A=1 -l io.containers.autoupdate=registry ? a`,
		"podman network create --subnet 10.0.0.0/24 --gateway 10.0.0.1 --ip-range 10.0.0.2-10.0.0.9 -d macvlan -o parent=a n",
		"podman volume create -o device=/a -o type=nfs v",
		"sudo docker --log-level debug container run -d=false --pull never -- a",
		"podman cp a:/b /c",
		"docker compose -f a.yaml up -d",
		"services:\n  a:\n    ports: ['80:80']\n    volumes: [./a:/b:z, {type: bind, source: ./c, target: /d, bind: {selinux: Z}}]\n",
		"A='b'\r\nexport C =d\n# e\n",
	} {
		f.Add(seed)
	}
	on := table.Must(target.New(target.Flags{}))
	f.Fuzz(func(t *testing.T, text string) {
		file := source.NewFile("a", text)
		faulttest.Placed(t, Docker.CheckEnvFile(file)...)
		commands := (&Compose{Tool: Podman}).Services(file, "/srv")
		argv := argvOf(text)
		ParseCompose(argv)
		if c := Parse(argv); c != nil {
			commands = append(commands, c)
		}
		for _, c := range commands {
			faulttest.Placed(t, c.Check(on)...)
			c.Needs()
			c.Makes()
			c.Pulls()
			c.Ports()
			c.Mounts()
			c.StaticAddresses()
			c.IsConfined()
			c.Guess()
		}
	})
}
