package main

import (
	"context"
	"fmt"
	"math/rand"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
)

// Each fault ends with everything running and connected again.
type fault struct {
	name   string
	inject func(leader *member)
}

// Where a fault is said to hit the leader's minority, that is one follower too in a cluster of five.
var faultsOfTheLeader = []fault{
	{"kill -9 the leader's minority", func(leader *member) { killLeader(leader.minority()...) }},
	{"pause the leader until it is replaced", pauseLeader},
	{"depose the leader with a write that only its minority has", func(leader *member) { loseWrite(leader, false) }},
	{"kill -9 the leader with a write that only its minority has", func(leader *member) { loseWrite(leader, true) }},
}

var allFaults = append([]fault{
	{"cut the leader off", func(leader *member) { isolate(leader) }},
	{"cut a follower off", func(leader *member) { isolate(leader.others()[0]) }},
	{"make the leader deaf", deafenLeader},
	{"kill -9 a follower, until the log has moved past it", outrunFollower},
	{"kill -9 all", killAll},
}, faultsOfTheLeader...)

// checkGrowth has three members meet every fault, grows them to five, and has these meet the faults of the leader.
func checkGrowth() {
	found(3)
	checkFaults(allFaults, 1)
	checkJoins(100_000, "d", "e")
	checkFaults(faultsOfTheLeader, 1)
}

func checkFaults(faults []fault, rounds int) {
	pauseFollowers(awaitAll())
	load := startWorkload(3)
	random := rand.New(rand.NewSource(*seed))
	for range rounds {
		for _, i := range random.Perm(len(faults)) {
			time.Sleep(time.Duration(300+random.Intn(700)) * time.Millisecond)
			leader := awaitAll()
			say("%s (%s leads)", faults[i].name, leader.id)
			faults[i].inject(leader)
			awaitAll()
		}
	}
	time.Sleep(500 * time.Millisecond)
	load.stop()
	load.verify()
	checkEqualContents()
}

// killLeader takes the leader, and any others that die with it.
func killLeader(victims ...*member) time.Duration {
	killed := time.Now()
	for _, m := range victims {
		m.kill()
	}
	write(without(victims...)[0], "probe", "after the kill")
	took := time.Since(killed)
	say("  writes resumed after %.2f s", took.Seconds())
	for _, m := range victims {
		m.start()
	}
	return took
}

func checkFailoverTime() {
	load := startWorkload(1)
	var times []time.Duration
	for range 9 {
		awaitAll()
		time.Sleep(2 * time.Second)
		times = append(times, killLeader(awaitAll()))
	}
	load.stop()
	load.verify()
	slices.Sort(times)
	median := times[len(times)/2]
	say("writes resumed %.2f s after the leader's death, as a median", median.Seconds())
	if median > time.Second {
		fail("that is more than 1 s")
	}
}

// loseWrite has the leader execute a write and put it in the logs of its minority, where it stays. Nobody may ever see it.
func loseWrite(leader *member, kill bool) {
	secret := fmt.Sprintf("never committed %d", time.Now().UnixNano())
	minority := leader.minority()
	majority := without(minority...)
	write(leader, "doomed", "committed")
	// A batch of the workload would get in first, and the leader would execute no other before that had committed.
	workloadGate.Lock()
	partition(minority, majority)
	writer, err := dial(leader.address())
	check(err)
	defer writer.close()
	writer.send("SET", "doomed", secret)
	check(writer.out.Flush())
	inLog := func() bool { return exec.Command("grep", "-rqF", secret, leader.folder+"/raft").Run() == nil }
	for deadline := time.Now().Add(3 * time.Second); !inLog() && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	workloadGate.Unlock()
	executed := inLog()

	if kill {
		leader.kill()
		leader.start()
	} else if _, err := writer.receive(); !hasPrefix(err, "UNKNOWN") && (executed || !hasPrefix(err, "TRYAGAIN")) {
		fail("the write got %v", err)
	}
	write(majority[0], "probe", "after the old leader's last entry")
	if reply, err := leader.call("GET", "doomed"); err == nil {
		fail("%s answered %v without a majority", leader.id, reply)
	}
	heal()
	awaitAll()
	for _, m := range members {
		if value := m.insist("GET", "doomed"); value != "committed" {
			fail("%s holds '%v'", m.id, value)
		}
	}
	if !executed {
		say("  it had stepped down before the write came; once more")
		loseWrite(awaitAll(), kill)
	}
}

// The read waits in the old leader's socket, and is the first thing that it sees when it wakes.
func pauseLeader(leader *member) {
	write(leader, "probe", "before the pause")
	reader, err := dial(leader.address())
	check(err)
	defer reader.close()
	reader.call("GET", "probe")
	leader.signal(syscall.SIGSTOP)
	write(leader.others()[0], "probe", "during the pause")
	reader.send("GET", "probe")
	check(reader.out.Flush())
	leader.signal(syscall.SIGCONT)
	if reply, err := reader.receive(); reply != "during the pause" && !hasPrefix(err, "TRYAGAIN") {
		fail("the old leader answered %v, %v", reply, err)
	}
}

// go-redis sends a whole pipeline again if its first reply is TRYAGAIN, and in the end reports that.
// No other client may be at work, or the pipeline would wait behind its batch and never be sent.
func pauseFollowers(leader *member) {
	write(leader, "pipelined", "0")
	client := redis.NewClient(&redis.Options{Addr: leader.address(), ReadTimeout: time.Minute})
	defer client.Close()
	ctx := context.Background()
	check(client.Ping(ctx).Err())
	for _, m := range leader.others() {
		m.signal(syscall.SIGSTOP)
	}
	pipeline := client.Pipeline()
	pipeline.Get(ctx, "pipelined")
	increment := pipeline.Incr(ctx, "pipelined")
	pipeline.Exec(ctx)
	for _, m := range leader.others() {
		m.signal(syscall.SIGCONT)
	}
	count := leader.insist("GET", "pipelined")
	say("with the followers paused, INCR got '%v', and the count is %v", increment.Err(), count)
	if count != "0" && (count != "1" || redis.HasErrorPrefix(increment.Err(), "TRYAGAIN")) {
		fail("the INCR was applied although it was refused, or twice")
	}
}

func isolate(m *member) {
	partition([]*member{m}, m.others())
	cut := time.Now()
	write(m.others()[0], "probe", "during the partition")
	eventually(m.id+" refuses requests", func() bool {
		reply, err := m.call("GET", "probe")
		if err == nil {
			fail("%s answered %v without a majority", m.id, reply)
		}
		return hasPrefix(err, "TRYAGAIN")
	})
	say("  %s refused after %.2f s", m.id, time.Since(cut).Seconds())
	heal()
}

func deafenLeader(leader *member) {
	leader.cutOff(leader.others()...)
	write(leader.others()[0], "probe", "while the leader is deaf")
	heal()
}

func outrunFollower(leader *member) {
	follower := leader.others()[0]
	follower.kill()
	time.Sleep(5 * time.Second) // For so long the leader keeps its log for a silent member.
	for i := range 8 {
		write(leader, "large", strings.Repeat(strconv.Itoa(i), 5<<20))
	}
	follower.plantedRecopies++
	follower.start()
	awaitAll()
	say("  copies of the store that %s made: %d", follower.id, follower.metric("cluster_copies_total"))
}

func killAll(*member) {
	for _, m := range members {
		m.signal(syscall.SIGKILL)
	}
	for _, m := range members {
		m.kill()
		m.start()
	}
}

// checkOutage leaves one member alone for so long that gRPC's back-off has grown. Only its log can win the election.
func checkOutage(length time.Duration) {
	found(3)
	a, b, c := members[0], members[1], members[2]
	b.kill()
	write(a, "probe", "without b")
	c.kill()
	time.Sleep(length)
	b.start()
	eventually("b takes part", func() bool {
		status, health := b.get("/health")
		return status != 0 && !strings.Contains(health, `"role":"starting"`)
	})
	back := time.Now()
	write(a, "probe", "after the outage")
	took := time.Since(back)
	say("after an outage of %v, writes resumed %.2f s after the majority was back", length, took.Seconds())
	if took > 20*time.Second || *timed && took > 5*time.Second {
		fail("that is too long")
	}
	c.start()
	checkEqualContents()
}

func write(m *member, key, value string) {
	eventually("a write through "+m.id+" succeeds", func() bool {
		_, err := m.call("SET", key, value)
		return err == nil
	})
}
