import { useEffect, useState } from "preact/hooks";
import type { Topic } from "../../bridge";
import { status, useMessage } from "../host";

/** The newest answer of `load`, asked again when `inputs` or `topic` change or the server restarts. */
export function useFetched<T>(load: () => Promise<T>, inputs: unknown[], topic?: Topic): T | undefined {
  const [result, setResult] = useState<{ value: T; asked: number }>();
  const [changes, setChanges] = useState(0);
  useMessage("changed", (message) => message.topic === topic && setChanges((number) => number + 1));
  useEffect(() => {
    const asked = performance.now();
    void load().then((value) => setResult((last) => (last && last.asked > asked ? last : { value, asked })));
  }, [...inputs, changes, status.value.starts]);
  return result?.value;
}

/** The time, redrawn each second. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}
