package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const tcpPort, httpPort, raftPort = 7777, 8088, 9777

// A member is a real server in a network namespace of its own.
type member struct {
	id, host, namespace, folder string
	process                     *exec.Cmd
	plantedRecopies             int
}

var (
	members   []*member
	webClient = &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
)

func found(memberCount int) {
	for i := range memberCount {
		addMember(string(rune('a' + i)))
	}
	for _, m := range members {
		m.start()
	}
	awaitAll()
}

// addMember joins a new namespace to the bridge of the one that this program runs in.
func addMember(id string) *member {
	number := len(members) + 1
	m := &member{id: id, host: fmt.Sprintf("10.77.0.%d", number), folder: filepath.Join(*work, id)}
	m.namespace = *namespacePrefix + "-" + id
	run("ip", "netns", "add", m.namespace)
	disableIPv6("ip", "netns", "exec", m.namespace)
	run("ip", "link", "add", "to-"+id, "type", "veth", "peer", "name", "eth0", "netns", m.namespace)
	run("ip", "link", "set", "to-"+id, "master", "hub", "up")
	run("ip", "-n", m.namespace, "address", "add", m.host+"/24", "dev", "eth0")
	run("ip", "-n", m.namespace, "link", "set", "eth0", "up")
	run("ip", "-n", m.namespace, "link", "set", "lo", "up")
	members = append(members, m)
	return m
}

// With IPv6, a new interface would announce itself to multicast groups.
func disableIPv6(prefix ...string) {
	setting := "/proc/sys/net/ipv6/conf/default/disable_ipv6"
	run(append(prefix, "sh", "-c", "[ ! -e "+setting+" ] || echo 1 >"+setting)...)
}

func createBridge() {
	disableIPv6()
	run("ip", "link", "add", "hub", "type", "bridge", "mcast_snooping", "0")
	run("ip", "address", "add", "10.77.0.254/24", "dev", "hub")
	run("ip", "link", "set", "hub", "up")
}

func (m *member) item() string {
	return fmt.Sprintf("%s=%s:%d:%d:%d", m.id, m.host, tcpPort, httpPort, raftPort)
}

func (m *member) address() string { return fmt.Sprintf("%s:%d", m.host, tcpPort) }

func (m *member) url(path string) string {
	return fmt.Sprintf("http://%s:%d%s", m.host, httpPort, path)
}

func (m *member) start() {
	var items []string
	for _, each := range members {
		items = append(items, each.item())
	}
	log, err := os.OpenFile(m.folder+".log", os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	check(err)
	defer log.Close()
	m.process = exec.Command("ip", "netns", "exec", m.namespace, *launcher, "serve", "--insecure",
		"--data", m.folder, "--node", m.id, "--cluster", strings.Join(items, ","))
	m.process.Stdout, m.process.Stderr = log, log
	check(m.process.Start())
}

func (m *member) signal(signal syscall.Signal) { check(m.process.Process.Signal(signal)) }

func (m *member) kill() {
	if m.process != nil {
		m.process.Process.Kill()
		m.process.Wait()
		m.process = nil
	}
}

// cutOff drops, in silence, all packets from the others to this member. Clients still reach it.
func (m *member) cutOff(others ...*member) {
	rules := "add table ip partition; add chain ip partition in { type filter hook input priority 0; }"
	for _, other := range others {
		rules += "; add rule ip partition in ip saddr " + other.host + " drop"
	}
	run("ip", "netns", "exec", m.namespace, "nft", rules)
}

func partition(some, others []*member) {
	for _, m := range others {
		m.cutOff(some...)
	}
	for _, m := range some {
		m.cutOff(others...)
	}
}

func heal() {
	for _, m := range members {
		run("ip", "netns", "exec", m.namespace, "nft", "flush ruleset")
	}
}

func without(excluded ...*member) []*member {
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return slices.Contains(excluded, m) })
}

func (m *member) others() []*member { return without(m) }

// minority returns this member, and as many others as the cluster can do without.
func (m *member) minority() []*member {
	return append([]*member{m}, m.others()[:(len(members)-1)/2-1]...)
}

func (m *member) call(command ...string) (any, error) {
	c, err := dial(m.address())
	if err != nil {
		return nil, err
	}
	defer c.close()
	return c.call(command...)
}

// insist repeats a command that an election refuses.
func (m *member) insist(command ...string) (reply any) {
	eventually(m.id+" answers "+command[0], func() bool {
		var err error
		if reply, err = m.call(command...); !hasPrefix(err, "TRYAGAIN") {
			check(err)
		}
		return err == nil
	})
	return reply
}

func (m *member) get(path string) (status int, body string) {
	response, err := webClient.Get(m.url(path))
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	bytes, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(bytes)
}

func (m *member) metric(name string) int {
	_, metrics := m.get("/metrics")
	match := regexp.MustCompile(`(?m)^tapekv_` + name + ` (\d+)$`).FindStringSubmatch(metrics)
	if match == nil {
		fail("%s has no metric %s", m.id, name)
	}
	value, _ := strconv.Atoi(match[1])
	return value
}

// awaitAll returns the leader, once every member serves.
func awaitAll() (leader *member) {
	eventually("every member serves", func() bool {
		leader = nil
		for _, m := range members {
			status, health := m.get("/health")
			if status != http.StatusOK {
				return false
			}
			if strings.Contains(health, `"role":"leader"`) {
				leader = m
			}
		}
		return leader != nil
	})
	return leader
}
