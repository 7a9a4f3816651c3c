import { Play, Square } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useApp } from "../core/app";
import { useBanner, usePoll, useTitle } from "../core/hooks";
import { type Stats, tiers } from "../core/types";
import { Pending } from "../parts/notice";
import { Chart, chartSpan } from "./chart";
import { HotKeys } from "./hot-keys";
import { between, type Reading, type Sample } from "./samples";
import { runTraffic } from "./traffic";

/** A node that takes longer than this to give its figures is not well. */
const pollTimeoutMillis = 2500;

interface State {
  /** The last answer, however old. */
  last?: Reading;
  /** Why the last poll failed. */
  error?: unknown;
  samples: Sample[];
  /** When the last poll ended. */
  now: number;
}

function advance(state: State, now: number, outcome: { stats: Stats } | { error: unknown }): State {
  const samples = state.samples.filter(({ to }) => to >= now - chartSpan);
  if ("error" in outcome) return { last: state.last, error: outcome.error, samples, now };
  const last = { stats: outcome.stats, at: now };
  const sample = state.last && !state.error && between(state.last, last);
  return { last, samples: sample ? [...samples, sample] : samples, now };
}

export function Console(): VNode {
  const { t, api, format } = useApp();
  const [{ last, error, samples, now }, setState] = useState<State>({ samples: [], now: 0 });
  useTitle(t.console);

  const poll = async (): Promise<void> => {
    const outcome = await api.get("admin/stats", { timeout: pollTimeoutMillis, retries: 0 }).then(
      (stats) => ({ stats }),
      (error: unknown) => ({ error }),
    );
    setState((state) => advance(state, Date.now() / 1000, outcome));
  };
  usePoll(poll, 1000);
  useBanner(last && { error, reload: poll });
  if (!last) return <Pending of={{ error, reload: poll }} />;

  const { stats } = last;
  return (
    <div class={error ? "console stale" : "console"}>
      <div class="heading">
        <h1>
          {t.console} <small>{t.uptime(clock(stats.uptimeSeconds))}</small>
        </h1>
        <Health name={t.database} state={error ? "unknown" : stats.database} />
        <Health name="Redis" state={error && stats.redis !== "none" ? "unknown" : stats.redis} />
        {stats.demo && <TrafficButton />}
      </div>
      <Tiles stats={stats} rate={samples.find(({ to }) => to === now)?.requests} />
      <div class="charts">
        <Chart
          title={t.hitsByTier}
          unit={t.perSecond}
          samples={samples}
          now={now}
          series={tiers.map((tier) => [tier, t.tiers[tier]])}
          show={format.compact}
        />
        <Chart
          title={t.requests}
          unit={t.perSecond}
          samples={samples}
          now={now}
          series={[
            ["requests", t.requests],
            ["errors", t.errors],
          ]}
          show={format.compact}
        />
        <Chart
          title={t.latency}
          unit={t.inServer}
          samples={samples}
          now={now}
          series={[
            ["p50", "p50"],
            ["p99", "p99"],
          ]}
          show={(value) => format.millis(value)}
        />
      </div>
      <HotKeys keys={stats.hotKeys} />
    </div>
  );
}

function clock(seconds: number): string {
  return Math.floor(seconds / 3600) + new Date(seconds * 1000).toISOString().slice(13, 19);
}

function Health({ name, state }: { name: string; state: Stats["redis"] | "unknown" }): VNode {
  const { t } = useApp();
  return (
    <span class={`health ${state}`}>
      <b>{name}</b> {t.states[state]}
    </span>
  );
}

function Tiles({ stats, rate }: { stats: Stats; rate?: number }): VNode {
  const { t, format } = useApp();
  const { hits, cache, log } = stats;
  const reads = hits.memory + hits.redis + hits.sql;
  const tile = (name: string, value: string, hint: string): VNode => (
    <div class="panel">
      <dt>{name}</dt>
      <dd>{value}</dd>
      <dd>{hint}</dd>
    </div>
  );
  return (
    <dl class="tiles">
      {tile(
        t.requests,
        rate === undefined ? "–" : `${format.count(rate)}/s`,
        t.sinceStart(format.count(stats.requests)),
      )}
      {tile(t.hitRate, reads ? format.percent(1 - hits.sql / reads) : "–", t.ofReads(format.count(reads)))}
      {tile(
        t.loadsSaved,
        format.count(stats.loadsSaved),
        t.loadsHint(format.count(stats.loads), format.count(stats.loadsShed)),
      )}
      {tile(t.logLag, format.millis(log.lagMillis), t.logPosition(format.count(log.position)))}
      {tile(
        t.cache,
        format.mebibytes(cache.bytes),
        t.cacheHint(format.mebibytes(cache.budget), format.count(cache.entries)),
      )}
    </dl>
  );
}

function TrafficButton(): VNode {
  const app = useApp();
  const { t } = app;
  const [run, setRun] = useState<AbortController | null>(null);
  useEffect(() => () => run?.abort(), [run]);

  const start = async (): Promise<void> => {
    const controller = new AbortController();
    setRun(controller);
    await app.act(async () => app.tell(t.trafficDone(app.format.count(await runTraffic(app.api, controller.signal)))));
    setRun(null);
  };
  return (
    <button type="button" class="button primary" name="traffic" onClick={() => (run ? run.abort() : start())}>
      {run ? <Square /> : <Play />}
      {run ? t.stopTraffic : t.runTraffic}
    </button>
  );
}
