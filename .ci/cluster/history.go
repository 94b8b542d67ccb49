package main

import (
	"fmt"
	"io"
	"math"
	"math/rand"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anishathalye/porcupine"
)

// The hash whose fields stand in for the keys that start with "field". It is too large to be packed in one record.
const registers = "registers"

// Every key is a number; an absent one counts as 0.
type request struct {
	kind     string // get, set, incr or cas
	key      string
	value    int
	expected int // for cas
}

type outcome struct {
	value   int
	refused bool // a cas that changed nothing
	unknown bool
}

var register = porcupine.Model{
	Partition: func(history []porcupine.Operation) (parts [][]porcupine.Operation) {
		byKey := map[string][]porcupine.Operation{}
		for _, operation := range history {
			key := operation.Input.(request).key
			byKey[key] = append(byKey[key], operation)
		}
		for _, part := range byKey {
			parts = append(parts, part)
		}
		return parts
	},
	Init: func() any { return 0 },
	// A write of unknown outcome never returns, so it may also be placed after all else, as if never applied.
	Step: func(state, input, output any) (bool, any) {
		value, in, out := state.(int), input.(request), output.(outcome)
		switch {
		case in.kind == "get":
			return out.value == value, value
		case in.kind == "set":
			return true, in.value
		case in.kind == "incr":
			return out.unknown || out.value == value+1, value + 1
		case out.refused || (out.unknown && value != in.expected):
			return true, value
		}
		return value == in.expected, in.value
	},
}

// A workload is clients that each stay with one member, and the history of what they saw.
type workload struct {
	name     string // Sets its keys apart from those of an earlier one.
	mutex    sync.Mutex
	history  []porcupine.Operation
	refusals atomic.Int64
	unknowns atomic.Int64
	stopped  atomic.Bool
	clients  sync.WaitGroup
}

// Whoever locks it waits for the steps under way, and holds the next ones back.
var workloadGate sync.RWMutex

func startWorkload(clientsPerMember int) *workload {
	w := &workload{name: strconv.FormatInt(time.Since(started).Milliseconds(), 10)}
	members[0].insist("HSET", registers, "padding", strings.Repeat("-", 10_000))
	for id := 0; id < clientsPerMember*len(members); id++ {
		m := members[id%len(members)]
		w.clients.Add(1)
		go w.runClient(id, m, rand.New(rand.NewSource(*seed+int64(id))))
	}
	return w
}

func (w *workload) runClient(id int, m *member, random *rand.Rand) {
	defer w.clients.Done()
	var c *client
	for count := 1; !w.stopped.Load(); count++ {
		var err error
		if c == nil {
			c, err = dial(m.address())
		}
		if err == nil {
			// Keys come and go, which keeps the checker's search short.
			key := fmt.Sprintf("%s-%d", w.name, int(time.Since(started).Seconds())+random.Intn(3))
			workloadGate.RLock()
			err = w.step(id, m, c, random, key, (count*100+id)*1000)
			workloadGate.RUnlock()
		}
		if _, isReply := err.(errorReply); err != nil && !isReply && c != nil {
			c.close()
			c = nil
		}
		if err != nil {
			time.Sleep(100 * time.Millisecond)
		}
		time.Sleep(time.Duration(random.Intn(8)) * time.Millisecond)
	}
}

func (w *workload) step(id int, m *member, c *client, random *rand.Rand, key string, unique int) error {
	get, set := request{kind: "get", key: key}, request{kind: "set", key: key, value: unique}
	viaResp := func(command ...string) func() (any, error) {
		return func() (any, error) { return c.call(command...) }
	}
	var err error
	field := "field-" + key
	switch random.Intn(14) {
	case 0, 1, 2:
		_, err = w.record(id, get, viaResp("GET", key))
	case 3:
		_, err = w.record(id, get, func() (any, error) { return viaHTTP("GET", m.url("/kv/"+key), "") })
	case 4:
		_, err = w.record(id, set, viaResp("SET", key, strconv.Itoa(unique)))
	case 5:
		_, err = w.record(id, set, func() (any, error) { return viaHTTP("PUT", m.url("/kv/"+key), strconv.Itoa(unique)) })
	case 6, 7, 8:
		_, err = w.record(id, request{kind: "incr", key: key}, viaResp("INCR", key))
	case 9:
		err = w.compareAndSet(id, c, key, unique)
	case 10:
		_, err = w.record(id, request{kind: "get", key: field}, viaResp(readOf(field)...))
	case 11:
		_, err = w.record(id, request{kind: "incr", key: field}, viaResp("HINCRBY", registers, field, "1"))
	default:
		err = writeUnpredictably(c, random)
	}
	return err
}

func readOf(key string) []string {
	if strings.HasPrefix(key, "field") {
		return []string{"HGET", registers, key}
	}
	return []string{"GET", key}
}

func (w *workload) compareAndSet(id int, c *client, key string, value int) error {
	defer c.call("UNWATCH")
	if _, err := c.call("WATCH", key); err != nil {
		return err
	}
	seen, err := w.record(id, request{kind: "get", key: key}, func() (any, error) { return c.call("GET", key) })
	for _, command := range [][]string{{"MULTI"}, {"SET", key, strconv.Itoa(value)}} {
		if err == nil {
			_, err = c.call(command...)
		}
	}
	if err == nil {
		_, err = w.record(id, request{"cas", key, value, seen}, func() (any, error) { return c.call("EXEC") })
	}
	return err
}

// record leaves a refused write out of the history, so the check fails if one is applied after all.
func (w *workload) record(id int, in request, call func() (any, error)) (int, error) {
	operation := porcupine.Operation{ClientId: id, Input: in, Call: time.Since(started).Nanoseconds()}
	reply, err := call()
	operation.Return = time.Since(started).Nanoseconds()
	out := outcome{refused: reply == nil && in.kind == "cas"}
	if text, isText := reply.(string); isText {
		out.value, _ = strconv.Atoi(text)
	}
	_, isReply := err.(errorReply)
	switch {
	case hasPrefix(err, "TRYAGAIN"):
		w.refusals.Add(1)
		return 0, err
	case isReply && (in.kind == "get" || !hasPrefix(err, "UNKNOWN")):
		fail("%s got an error that clients should not see: %v", in.kind, err)
	case err != nil && in.kind == "get":
		return 0, err
	case err != nil:
		w.unknowns.Add(1)
		out, operation.Return = outcome{unknown: true}, math.MaxInt64
	}
	operation.Output = out
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.history = append(w.history, operation)
	return out.value, err
}

func viaHTTP(method, url, body string) (any, error) {
	request, _ := http.NewRequest(method, url, strings.NewReader(body))
	response, err := webClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	bytes, err := io.ReadAll(response.Body)
	switch response.StatusCode {
	case 200, 201, 204:
		return string(bytes), err
	case 404:
		return nil, err
	case 503:
		return nil, errorReply("TRYAGAIN " + string(bytes))
	case 504:
		return nil, errorReply("UNKNOWN " + string(bytes))
	}
	return nil, errorReply(response.Status + " " + string(bytes))
}

func (w *workload) stop() {
	w.stopped.Store(true)
	w.clients.Wait()
}

// verify reads every key once more, so that a lost write shows, and then checks the history.
func (w *workload) verify() {
	reader := awaitAll()
	for _, part := range register.Partition(w.history) {
		key := part[0].Input.(request).key
		eventually("the last read succeeds", func() bool {
			_, err := w.record(0, request{kind: "get", key: key}, func() (any, error) { return reader.call(readOf(key)...) })
			return err == nil
		})
	}
	if len(w.history) < 300 {
		fail("only %d operations were answered", len(w.history))
	}
	if result := porcupine.CheckOperationsTimeout(register, w.history, 2*time.Minute); result != porcupine.Ok {
		_, details := porcupine.CheckOperationsVerbose(register, w.history, time.Minute)
		picture := filepath.Join(*work, "history.html")
		check(porcupine.VisualizePath(register, details, picture))
		fail("Porcupine says %s; see %s", result, picture)
	}
	say("%d operations are linearizable (%d of unknown outcome; %d more were refused)",
		len(w.history), w.unknowns.Load(), w.refusals.Load())
	w.checkThatAStaleReadFails()
}

func (w *workload) checkThatAStaleReadFails() {
	last := w.history[len(w.history)-1]
	stale := porcupine.Operation{Input: last.Input, Output: outcome{}, Call: last.Return + 1, Return: last.Return + 2}
	if last.Output.(outcome).value != 0 && porcupine.CheckOperations(register, append(w.history, stale)) {
		fail("the checker accepts a stale read")
	}
}
