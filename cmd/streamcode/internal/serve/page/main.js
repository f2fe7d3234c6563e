// Starts each part of the page. What they share is in store.js.

import { startDefects } from "./defects.js";
import { startFrozen } from "./frozen.js";
import { followState } from "./link.js";
import { followFrames } from "./live.js";
import { startModel } from "./model.js";
import { startShares } from "./shares.js";
import { startSources } from "./sources.js";
import { startStage } from "./stage.js";
import { startTeaching } from "./teach.js";
import { startVerdict } from "./verdict.js";

startSources();
startStage();
startVerdict();
startShares();
startFrozen();
startTeaching();
startModel();
startDefects();
followState();
followFrames();
