package clients

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

func connect(t *testing.T) *redis.Client {
	client := redis.NewClient(must(redis.ParseURL(os.Getenv("REDIS_URL"))))
	t.Cleanup(func() { client.Close() })
	must(client.FlushDB(t.Context()).Result())
	return client
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestStringsAndExpiry(t *testing.T) {
	client, ctx := connect(t), t.Context()
	expect(t, must(client.SetNX(ctx, "k", "\xff\x00", time.Hour).Result()), true)
	expect(t, must(client.SetNX(ctx, "k", "other", time.Hour).Result()), false)
	expect(t, must(client.TTL(ctx, "k").Result()).Round(time.Hour), time.Hour)
	expect(t, must(client.GetDel(ctx, "k").Result()), "\xff\x00")
	expect(t, errors.Is(client.Get(ctx, "k").Err(), redis.Nil), true)
}

func TestPipelineAndScan(t *testing.T) {
	client, ctx := connect(t), t.Context()
	must(client.Pipelined(ctx, func(pipeline redis.Pipeliner) error {
		for i := range 5000 {
			pipeline.Set(ctx, fmt.Sprint("key:", i), i, 0)
		}
		return nil
	}))
	found := map[string]bool{}
	for keys := client.Scan(ctx, 0, "key:*", 0).Iterator(); keys.Next(ctx); {
		found[keys.Val()] = true
	}
	expect(t, len(found), 5000)
}

func TestWatch(t *testing.T) {
	client, ctx := connect(t), t.Context()
	increment := func(meanwhile func()) error {
		return client.Watch(ctx, func(tx *redis.Tx) error {
			meanwhile()
			_, err := tx.TxPipelined(ctx, func(queue redis.Pipeliner) error { return queue.Incr(ctx, "n").Err() })
			return err
		}, "n")
	}
	expect(t, increment(func() {}), nil)
	expect(t, errors.Is(increment(func() { client.Set(ctx, "n", 7, 0) }), redis.TxFailedErr), true)
	expect(t, must(client.Get(ctx, "n").Int()), 7)
}

func TestCollections(t *testing.T) {
	client, ctx := connect(t), t.Context()
	must(client.ZAdd(ctx, "sorted", redis.Z{Score: 1.5, Member: "a"}).Result())
	expect(t, must(client.ZRangeWithScores(ctx, "sorted", 0, -1).Result())[0], redis.Z{Score: 1.5, Member: "a"})
	must(client.XGroupCreateMkStream(ctx, "stream", "group", "$").Result())
	id := must(client.XAdd(ctx, &redis.XAddArgs{Stream: "stream", Values: []string{"f", "v"}}).Result())
	read := &redis.XReadGroupArgs{Group: "group", Consumer: "c", Streams: []string{"stream", ">"}}
	expect(t, must(client.XReadGroup(ctx, read).Result())[0].Messages[0].ID, id)
	expect(t, must(client.XInfoGroups(ctx, "stream").Result())[0].Pending, 1)
}

func TestServerCommands(t *testing.T) {
	client, ctx := connect(t), t.Context()
	expect(t, must(client.Command(ctx).Result())["get"].ReadOnly, true)
	expect(t, must(client.ClientInfo(ctx).Result()).Resp, 3)
	expect(t, must(client.InfoMap(ctx).Result())["Replication"]["role"], "master")
	expect(t, strings.Contains(client.Eval(ctx, "return 1", nil).Err().Error(), "--scripts"), true)
}
