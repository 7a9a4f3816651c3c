import type { FunctionComponent, VNode } from "preact";
import { loadCode } from "../core/failure";
import { useLoad } from "../core/hooks";
import { Pending } from "./notice";

/** A component whose code is fetched when it is first shown. */
export function lazy<P extends object>(load: () => Promise<FunctionComponent<P>>): (props: P) => VNode {
  let Loaded: FunctionComponent<P> | undefined;
  return (props) => {
    const code = useLoad(async () => {
      Loaded ??= await loadCode(load());
    });
    return Loaded ? <Loaded {...props} /> : <Pending of={code} />;
  };
}
