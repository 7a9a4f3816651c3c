/*! Licences of the bundled libraries: ../licenses.txt */
import{b as r,ia as t}from"./chunk-XYIXBNSH.js";function l(u,i){let s=t(),[o,n]=r(null),e=u.gone||o!==null&&i.revision<o.revision;return o&&!e&&n(null),{gone:e,outcome:e?o?.outcome:void 0,record:m=>n({outcome:m,revision:s.revision.peek()})}}export{l as a};
